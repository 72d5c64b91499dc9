export function AskForm() {
  function search({ nativeEvent: event }) {
    event.preventDefault();
    if (event.agentInvoked) event.respondWith(Promise.resolve({ answers: ["Mulch in spring."] }));
  }
  return (
    <form
      toolname="search_advice"
      tooldescription="Search the answers that other plot holders have given."
      toolautosubmit=""
      onSubmit={search}
    >
      <label>Words to look for <input name="words" required /></label>
      <input
        name="website"
        tabIndex={-1}
        aria-hidden="true"
        autoComplete="off"
        style={{ position: "absolute", left: "-9999px" }}
        readOnly
      />
      <button>Search</button>
    </form>
  );
}
