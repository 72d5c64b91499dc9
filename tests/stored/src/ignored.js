/* webmcp-lint-disable-file missing-feature-check, name-style */
const execute = () => 1;
// webmcp-lint-disable-next-line invalid-name -- shows the error page
await document.modelContext.registerTool({ name: "no name", description: "Show a fault.", execute });
await navigator.modelContext.registerTool({ name: "tool", description: "It.", execute }); // webmcp-lint-disable-line
// webmcp-lint-disable-next-line throws-error
export const unused = 1;
