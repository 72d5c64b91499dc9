"""The best place for a tool or a refusal: a definition, a document's entry, or else the call."""

from webmcp_lint.model.spans import Span
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.visits import Rejection, Visit
from webmcp_lint.probe.calls import CallPlaces
from webmcp_lint.probe.documents import Documents
from webmcp_lint.probe.grafting import Graft
from webmcp_lint.probe.received import Received
from webmcp_lint.probe.sources import Sources
from webmcp_lint.source.project import Project

# A call that is nearer to the definition than this is not pointed out.
_LINES_APART = 3


class Tracer:
    def __init__(self, sources: Sources, project: Project) -> None:
        self.calls = CallPlaces(project)
        self.graft = Graft()
        self._sources = sources
        self._documents = Documents(project)

    def onto(self, seen: Tool, written: Tool) -> Tool:
        _show_at(written.span, seen)
        return self.graft.tool(seen, written)

    def unmatched(self, seen: Tool, call: Span | None, visit: Visit) -> Tool:
        """For a tool whose name and description the source's code does not give."""
        parts = seen.name, seen.description, seen.input_schema
        if entry := self._documents.entry_for(*parts, visit.documents):
            home = entry.members["name"].key_span
            _show_at(home, seen)
            # The page has made the tool from it, so a difference says nothing.
            return seen._replace(span=home, definition=Graft().object(seen.definition, entry, home))
        template = self._sources.template_of(seen, call)
        return self.onto(seen, template) if template else seen

    def refusal(self, rejection: Rejection, visit: Visit) -> tuple[Span, Span | None]:
        """Its place, and the call if that is elsewhere in the source."""
        name, description = rejection.name, rejection.description
        call = self.calls.in_source(rejection.stack)
        if written := self._sources.match(name, description, False, rejection.frame, call):
            span = written.span_of_name
        elif entry := self._documents.entry_for(name, description, None, visit.documents):
            span = entry.members["name"].span.first_line()
        else:
            span = call or self.calls.as_served(rejection.stack, rejection.frame)
        is_near = call and call.file is span.file and abs(call.line - span.line) < _LINES_APART
        return span, None if is_near else call


def _show_at(place: Span, seen: Tool) -> None:
    for text in (seen.span.file, seen.form and seen.form.span.file):
        if isinstance(text, Received):
            text.stand_in = place
