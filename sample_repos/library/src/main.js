import { tools } from "./tools.js";

document.getElementById("suggest").addEventListener("submit", (event) => {
  event.preventDefault();
  const thanks = `Thank you for suggesting ${event.target.elements.title.value}.`;
  document.getElementById("status").textContent = thanks;
  if (event.agentInvoked) event.respondWith(Promise.resolve(thanks));
});

if ("modelContext" in document) {
  await Promise.all(tools.map((tool) => document.modelContext.registerTool(tool)));
}
