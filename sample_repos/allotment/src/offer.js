/** Register a tool, and give the function that removes it. */
export function offer(tool) {
  const controller = new AbortController();
  document.modelContext?.registerTool(tool, { signal: controller.signal }).catch(console.error);
  return () => controller.abort();
}
