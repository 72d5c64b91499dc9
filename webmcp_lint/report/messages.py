"""A finding in words, for a format that has one field for them."""

from webmcp_lint.model.findings import Finding


def in_full(finding: Finding) -> str:
    withheld = finding.withheld and f"No fix: {finding.withheld}"
    return " ".join(filter(None, (f"{finding.message.rstrip('.')}.", finding.help, withheld)))
