import { books, holds, search } from "./catalogue.js";

const reply = (text) => ({ content: [{ type: "text", text }] });
const takes = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const bookId = { type: "string", description: "A book's id, from books.search." };

export const tools = [
  {
    name: "books.search",
    description: "Search the catalogue by title. Use it when the user names a book. Returns ids.",
    inputSchema: takes({ words: { type: "string", description: "Words in the title." } }),
    annotations: { readOnlyHint: true },
    execute: ({ words }) => reply(JSON.stringify(search(words))),
  },
  {
    name: "holds.add",
    description:
      "Reserve a book at the desk. Use it after books.search. Adds one hold, and only works " +
      "for a book in the catalogue. Returns the number of holds.",
    inputSchema: takes({ bookId }),
    execute({ bookId }) {
      if (!books.some((book) => book.id === bookId)) return reply(`No book has the id ${bookId}.`);
      holds.add(bookId);
      return reply(`Holds: ${holds.size}.`);
    },
  },
  {
    name: "holds.cancel",
    description:
      "Give up a hold when the user no longer wants the book. Removes their place in the queue, " +
      "which cannot be undone. Returns whether there was a hold.",
    inputSchema: takes({ bookId }),
    annotations: { consequentialHint: true, destructiveHint: true },
    execute: ({ bookId }) => reply(holds.delete(bookId) ? "Cancelled." : "There was no hold."),
  },
];
