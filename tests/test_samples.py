import pytest
from helpers import SAMPLES

import webmcp_lint


@pytest.mark.parametrize(("name", "count"), [("library", 4), ("tea-shop", 3), ("trip-planner", 3)])
def test_clean_samples_are_clean_and_read_whole(name, count):
    result = webmcp_lint.lint(SAMPLES / name)
    assert result.findings == ()
    assert [tool.complete for tool in result.tools] == [True] * count


def test_the_faulty_sample_shows_every_family():
    assert {finding.rule for finding in webmcp_lint.lint(SAMPLES / "hotel").findings} == {
        "invalid-name",
        "vague-description",
        "missing-field",
        "conflicting-annotations",
        "unknown-required",
        "missing-property-description",
        "duplicate-name",
        "unsafe-autosubmit",
        "constraint-in-prose",
        "missing-read-only-hint",
        "unchecked-response",
    }


@pytest.mark.parametrize(
    ("sample", "pack", "rules"),
    [
        ("library", "camel-case", {"name-style"}),
        ("tea-shop", "namespace-verb", {"name-style", "result-shape"}),
    ],
)
def test_each_pack_refuses_the_other_style(project, sample, pack, rules):
    project.copy_sample(sample).write({".webmcp-lint.yaml": f"extends: {pack}\ntarget: preview"})
    assert set(project.rules()) == rules
