export function HarvestForm() {
  function estimate(event) {
    event.preventDefault();
    const kilos = 2 * new FormData(event.target).get("rows");
    if (event.nativeEvent.agentInvoked) event.nativeEvent.respondWith(Promise.resolve({ kilos }));
  }
  return (
    <form
      toolname="estimate_harvest"
      tooldescription="Work out how many kilos some rows of beans will yield."
      toolautosubmit=""
      onSubmit={estimate}
    >
      <label>Rows of beans <input name="rows" type="number" required /></label>
      <button>Estimate</button>
    </form>
  );
}
