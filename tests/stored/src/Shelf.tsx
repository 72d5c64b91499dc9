import { useEffect } from "react";

export function Shelf() {
  useEffect(() => {
    document.modelContext.registerTool({
      name: "get_shelf",
      description: "Get the books on the shelf that is shown.",
      execute: () => ({ books: [] }),
    });
  }, []);
  return (
    <form toolname="sort_shelf" toolDescription="Sort the shelf." onSubmit={(e) => e.preventDefault()}>
      {/* webmcp-lint-disable-next-line missing-property-description */}
      <input name="by" />
    </form>
  );
}
