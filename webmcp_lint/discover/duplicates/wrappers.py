"""Whether a package's component shows all of its children."""

from webmcp_lint.discover.duplicates.ways import Level
from webmcp_lint.evaluate import Outside

ROUTERS = ("react-router", "@remix-run/react")
# These hold their children back for a while, and then show them all.
_WAIT = ("Suspense", "ClientOnly", "AnimatePresence")


def outside_level(component: Outside) -> Level:
    # Imported here, as most runs meet no form.
    from webmcp_lint.discover.forms.packages import rendered_by

    if component.path and component.path[-1] in _WAIT:
        return Level.SHARED
    known = rendered_by(component)
    is_plain = known and known.shows_children and not known.is_switched
    return Level.NONE if is_plain else Level.WRAPPED
