const TEAS = { assam: 6.5, sencha: 8, rooibos: 5 };
const basket = [];

function basketTotal() {
  return basket.reduce((sum, line) => sum + TEAS[line.tea] * line.packets, 0);
}
