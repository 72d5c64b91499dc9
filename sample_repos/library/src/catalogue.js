export const books = [
  { id: "b1", title: "Emma", author: "Jane Austen" },
  { id: "b2", title: "Moby-Dick", author: "Herman Melville" },
];

export const holds = new Set();

export function search(words) {
  return books.filter((book) => book.title.toLowerCase().includes(words.toLowerCase()));
}
