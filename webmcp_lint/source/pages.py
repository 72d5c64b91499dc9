"""Which scripts each page loads, by a search of the text."""

import re
from collections.abc import Callable, Iterable

from webmcp_lint.model.spans import decode
from webmcp_lint.source.kinds import is_page
from webmcp_lint.source.resolve.resolver import Resolver
from webmcp_lint.source.store import Store

_COMMENT_OR_SCRIPT = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<script\b[^<>]{0,500}?\bsrc\s*=\s*["']?([^"'\s>]+)""", re.I | re.S
)


class Pages:
    def __init__(
        self,
        paths: Iterable[str],
        store: Store,
        imports: Callable[[str], list[str]],
        resolver: Resolver,
    ) -> None:
        self._paths = paths
        self._store = store
        self._ask = store.memo.ask
        self._imports = imports
        self._resolver = resolver

    def scripts_of(self, page: str) -> list[str]:
        """The files that the page names in a `<script src>`."""
        return [path for _, path in self._ask(self._sources_of, page) if path]

    def has_bundle(self, page: str) -> bool:
        """It loads a script of the site that is not there to be read, such as a built one."""
        sources = self._ask(self._sources_of, page)
        return any("//" not in url and not path for url, path in sources)

    def loaded_by(self, page: str) -> list[str]:
        """The page, its scripts, and all that they import."""
        return self._ask(self._loaded_by, page)

    def loading(self, path: str) -> frozenset[str]:
        """The pages that load a file."""
        return frozenset([path]) if is_page(path) else self._ask(self._loading, path)

    def companions(self, path: str) -> set[str]:
        """The files that share a page with this one, and so its globals."""
        return {other for page in self.loading(path) for other in self.loaded_by(page)}

    def _sources_of(self, page: str) -> list[tuple[str, str | None]]:
        """Each `src` of a script, and its file."""
        urls = map(decode, filter(None, _COMMENT_OR_SCRIPT.findall(self._store.data(page))))
        return [(url, self._resolver.url(url, page)) for url in urls]

    def _loaded_by(self, page: str) -> list[str]:
        found = list(dict.fromkeys([page, *self.scripts_of(page)]))
        seen = set(found)
        for path in found:
            for imported in self._imports(path):
                if imported not in seen:
                    seen.add(imported)
                    found.append(imported)
        return found

    def _loading(self, path: str) -> frozenset[str]:
        return frozenset(self._ask(self._loaders).get(path, ()))

    def _loaders(self) -> dict[str, list[str]]:
        loaders: dict[str, list[str]] = {}
        for page in filter(is_page, self._paths):
            for path in self.loaded_by(page):
                loaders.setdefault(path, []).append(page)
        return loaders
