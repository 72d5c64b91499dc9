"""Write the rule pages and the config's JSON Schema. With --check, only say which are stale."""

import json
import sys
from pathlib import Path

from webmcp_lint.config.schema import config_schema
from webmcp_lint.report.rule_pages import rule_index, rule_page
from webmcp_lint.rules.catalog import built_in_rules

FOLDER = Path(__file__).parents[1] / "rules"


def main() -> int:
    rules = built_in_rules().values()
    wanted = {FOLDER / f"{rule.id}.md": rule_page(rule) for rule in rules}
    wanted[FOLDER / "README.md"] = rule_index(rules)
    wanted[FOLDER / "config.schema.json"] = json.dumps(config_schema(), indent=2) + "\n"
    present = {path: path.read_text(encoding="utf-8") for path in FOLDER.glob("*.*")}
    stale = sorted(path for path in {*wanted, *present} if wanted.get(path) != present.get(path))
    if "--check" in sys.argv:
        for path in stale:
            print(f"rules/{path.name} is stale: run python scripts/generate.py")
        return int(bool(stale))
    for path in stale:
        if path in wanted:
            path.write_text(wanted[path], encoding="utf-8")
        else:
            path.unlink()
    return 0


if __name__ == "__main__":
    sys.exit(main())
