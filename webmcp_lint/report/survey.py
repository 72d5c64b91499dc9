"""What `probe` adds to a report: each page, and where each tool was found."""

from collections.abc import Iterator

from webmcp_lint.engine.listing import Json
from webmcp_lint.model.live import Survey
from webmcp_lint.model.surface import shorten
from webmcp_lint.model.visits import Visit, checked_pages
from webmcp_lint.report.plain import counted, printable

_SIDES = ("In the source and the browser", "Only in the source", "Only in the browser")
_MOST_NAMED = 40


def page_figures(survey: Survey) -> dict[str, int]:
    return {
        "pages": checked_pages(survey.visits),
        "failed_pages": sum(bool(visit.failure) for visit in survey.visits),
    }


def page_lines(survey: Survey) -> Iterator[str]:
    for visit in survey.visits:
        end = f" -> {visit.address}" if visit.address != visit.asked else ""
        yield printable(f"Probed {visit.asked}{end}: {', '.join(_seen_on(visit))}")


def _seen_on(visit: Visit) -> Iterator[str]:
    framed = sum(offer.frame != visit.address for offer in visit.offers)
    if visit.offers or not visit.failure:
        yield counted(len(visit.offers), "tool") + f" ({framed:,} in frames)" * bool(framed)
    yield from [f"{len(visit.rejections):,} refused"] * bool(visit.rejections)
    yield from [counted(len(visit.form_issues), "form issue")] * bool(visit.form_issues)
    yield from ["blocked"] * bool(visit.blocker)
    yield from ["perhaps not all"] * bool(visit.gaps)
    yield from ["failed"] * bool(visit.failure)


def overlap_lines(survey: Survey) -> Iterator[str]:
    for side, names in zip(_SIDES, survey.overlap or (), strict=False):
        shown = ", ".join(map(shorten, names[:_MOST_NAMED]))
        more = f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
        yield printable(f"{side} ({len(names):,}): {shown}{more}" if names else f"{side}: none")


def survey_json(survey: Survey) -> Json:
    overlap = survey.overlap and survey.overlap._asdict()
    return {"pages": [*map(_page_json, survey.visits)], "comparison": overlap}


def _page_json(visit: Visit) -> Json:
    return {
        "address": visit.asked,
        "final_address": visit.address,
        "failure": visit.failure,
        "warnings": visit.warnings,
        "blocked": visit.blocker and visit.blocker.cause,
        "tools": [
            {
                "name": o.definition["name"],
                "kind": "form" if o.is_form else "script",
                "frame": o.frame,
            }
            for o in visit.offers
        ],
        "refusals": [
            {"name": r.name, "error": r.error, "reason": r.reason, "frame": r.frame}
            for r in visit.rejections
        ],
        "form_issues": [issue._asdict() for issue in visit.form_issues],
    }
