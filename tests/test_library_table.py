"""Each row of the table of libraries, against a real release in Chromium."""

from helpers import ROOT
from releases import RELEASES, bundle_page

from webmcp_lint.model.behaviours import Conversions, rows_for
from webmcp_lint.model.libraries import BEHAVIOURS, POLYFILLS
from webmcp_lint.model.versions import version_range

FRAMEWORKS = {"@angular/core": "angular", "@vueuse/core": "vue", "nuxt-mcp-b": "vue"}
# Its entry is a module for Nuxt's build. These are what that adds to the page.
NUXT = "./node_modules/{}/dist/runtime/app/composables/{}.js"
# A list that names only what is known.
PARTIAL = ("passes_on",)
NOT_RUN = {
    # Each holds only what the rows on its two sides agree on.
    "@mcp-b/react-webmcp": ["0.3 - 0", "1.2 - 1.5", "1.7 - 1", "2.1 - 2.2", "3"],
    "webmcp-kit": ["<=0.1.1"],
}


def loader(release):
    is_nuxt = release.package == "nuxt-mcp-b"
    parts = [NUXT.format(release.alias, name) for name in ("useMcpB", "useMcpTool")]
    spreads = (f'...(await import("{name}"))' for name in (parts if is_nuxt else [release.alias]))
    return f'"{release.alias}": async () => ({{ {", ".join(spreads)} }})'


def prober(project, need, open_tab, file, table):
    """The releases with a row in the table, those rows, and a way to probe one in a new tab."""
    releases = [release for release in RELEASES if release.package in table]
    loaders = ", ".join(map(loader, releases))
    entry = (
        f'import * as probes from "./{file}"; self.probes = probes; self.load = {{ {loaders} }};'
    )
    bundle_page(project, need("node"), entry)

    def run(probe, release, native):
        page = open_tab(native=native).page
        given = [probe, release.alias, FRAMEWORKS.get(release.package, "react")]
        seen = page.evaluate("([probe, alias, more]) => probes[probe](load[alias], more)", given)
        page.close()
        return seen

    rows = {r: rows_for(version_range(r.version), table[r.package])[0] for r in releases}
    return rows, run


def differences(row, seen):
    """Each cell that says something which the release did not do."""
    for column, cell in row._asdict().items():
        if isinstance(cell, Conversions):
            yield from (f"{column}.{wrong}" for wrong in differences(cell, seen[column]))
        elif isinstance(cell, tuple | frozenset):
            holds = (
                set(cell) <= set(seen[column])
                if column in PARTIAL
                else set(cell) == set(seen[column])
            )
            if not holds or (
                column == "second_argument" and seen["lacks_second_argument"] != (not cell)
            ):
                yield f"{column}: {seen[column]}"
        elif cell is not None and cell != seen[column]:
            yield f"{column}: {seen[column]}"


def test_hooks_do_what_their_rows_say(project, need, open_tab):
    rows, run = prober(project, need, open_tab, "hook-probe.js", BEHAVIOURS)
    wrong = []
    for release, row in rows.items():
        seen = run("inBrowser", release, True) | run("recorded", release, False)
        wrong += [f"{release.alias} {cell}" for cell in differences(row, seen)]
        # This is why `stale-state` leaves React's hooks alone.
        assert seen["keeps_latest_execute"] or release.package in FRAMEWORKS, release
    assert not wrong, "\n".join(wrong)


def test_polyfills_do_what_their_rows_say(project, need, open_tab):
    rows, run = prober(project, need, open_tab, "polyfill-probe.js", POLYFILLS)
    wrong = []
    for release, row in rows.items():
        for native, supply in ((True, row.with_native), (False, row.without_native)):
            seen = run("probe", release, native)
            wrong += [f"{release.alias} {native=} {cell}" for cell in differences(supply, seen)]
            assert seen["has_bridge"] == row.has_bridge, release
            assert seen["reaches_browser"] == (native and supply.owners != ("navigator",)), release
    assert not wrong, "\n".join(wrong)


def test_every_row_has_a_release_that_is_run():
    unrun = {}
    for package, rows in [*BEHAVIOURS.items(), *POLYFILLS.items()]:
        versions = [version_range(r.version) for r in RELEASES if r.package == package]
        for key, _ in rows:
            if not any(version.satisfies(key) for version in versions):
                unrun.setdefault(package, []).append(key)
    assert unrun == NOT_RUN


def test_every_package_of_the_table_is_documented():
    page = (ROOT / "docs/libraries.md").read_text(encoding="utf-8")
    assert [package for package in {*BEHAVIOURS, *POLYFILLS} if f"`{package}`" not in page] == []
