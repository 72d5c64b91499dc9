"""The code that keeps controllers between calls."""

from tree_sitter import Node

from webmcp_lint.fixes.migration.lifetimes import Store
from webmcp_lint.fixes.migration.workbench import Workbench

_SIGNAL = """function {name}() {{
\t{slot} ??= new AbortController();
\treturn {slot}.signal;
}}"""
_REMOVE_SHARED = """function {name}() {{
\t{slot}?.abort();
\t{slot} = undefined;
}}"""
_SIGNAL_FOR = """function {name}(name{text}) {{
\tconst controller = {map}.get(name) ?? new AbortController();
\t{map}.set(name, controller);
\treturn controller.signal;
}}"""
_REMOVE_ONE = """function {name}(name{text}) {{
\t{map}.get(name)?.abort();
\t{map}.delete(name);
}}"""
_REMOVE_ALL = """function {name}() {{
\t{map}.forEach((controller) => controller.abort());
\t{map}.clear();
}}"""


class StoreCode:
    """With a `global_key`, the store is on `globalThis`, where several scripts find it."""

    def __init__(self, bench: Workbench, kind: Store, global_key: str | None, user: Node) -> None:
        self._bench = bench
        self._kind = kind
        self._key = global_key
        self._user = user

    def slot(self) -> str:
        """The variable that holds the one controller."""
        bench = self._bench
        if self._key:
            return self._on_the_page("AbortController")
        kind = bench.style.typed(": AbortController | undefined")
        return self._helper("toolController", f"{bench.keyword('let')} {{name}}{kind};")

    def signal(self, name: str) -> str:
        if self._kind == "by-name":
            return f"{self._of_the_map('signalFor', _SIGNAL_FOR)}({name})"
        return self._helper("toolSignal", _SIGNAL, slot=self.slot()) + "()"

    def remove(self, name: str) -> str:
        return f"{self._of_the_map('abortTool', _REMOVE_ONE)}({name})"

    def remove_all(self) -> str:
        if self._kind == "latest":
            return f"{self.slot()}?.abort()"
        if self._kind == "shared":
            return self._helper("abortTools", _REMOVE_SHARED, slot=self.slot()) + "()"
        return self._of_the_map("abortTools", _REMOVE_ALL) + "()"

    def _of_the_map(self, wanted: str, template: str) -> str:
        typed = self._bench.style.typed
        made = f"new Map{typed('<string, AbortController>')}()"
        if self._key:
            made = f"({self._on_the_page('Map<string, AbortController>')} ??= {made})"
        declaration = f"{self._bench.keyword('const')} {{name}} = {{made}};"
        found = self._helper("toolControllers", declaration, made=made)
        return self._helper(wanted, template, map=found, text=typed(": string"))

    def _on_the_page(self, kind: str) -> str:
        holder = "globalThis"
        if self._bench.style.is_typed:
            code = "{keyword} {name} = globalThis as typeof globalThis & {{ {key}?: {kind} }};"
            parts = {"keyword": self._bench.keyword("const"), "key": self._key or "", "kind": kind}
            holder = self._helper("pageState", code, **parts)
        return f"{holder}.{self._key}"

    def _helper(self, wanted: str, template: str, **parts: str) -> str:
        return self._bench.helper(wanted, self._user, template, **parts)
