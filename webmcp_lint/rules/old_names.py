"""What to say of a name that Chrome has dropped, given the polyfills that a package loads."""

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.polyfills import Polyfills
from webmcp_lint.rules.words import listed


def fate_of(shown: str, name: str, outcome: str, polyfills: Polyfills) -> tuple[str, Severity]:
    """The message and its highest severity. `outcome` is what follows from lacking the name."""
    gone = f"`{shown}` no longer exists in Chrome"
    suppliers = [polyfill for polyfill in polyfills.published if polyfill.may_supply(name)]
    if name in polyfills.home_made or not all(polyfill.rows for polyfill in suppliers):
        return f"{gone}, so {outcome} unless the polyfill supplies it", Severity.WARNING
    if in_chrome := [polyfill for polyfill in suppliers if polyfill.may_supply_in_chrome(name)]:
        return f"{gone}, so this works only through {in_chrome[0].label}", Severity.WARNING
    if suppliers:
        lack = f"{suppliers[0].label} does not add it to Chrome's own API"
        return f"{gone}, and {lack}, so there {outcome}", Severity.WARNING
    if labels := dict.fromkeys(polyfill.label for polyfill in polyfills.published):
        gone += f" or in {listed(labels, 'or')}"
    return f"{gone}, so {outcome}", Severity.ERROR
