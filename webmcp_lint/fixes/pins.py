"""A page's policy or an `integrity` attribute may pin a script by its hash, which a fix changes."""

import hashlib
import os
from base64 import b64encode
from collections.abc import Iterator

from webmcp_lint.fixes.workshop import Withheld
from webmcp_lint.model.findings import Edit, Fix, edited
from webmcp_lint.model.spans import Span
from webmcp_lint.source import syntax
from webmcp_lint.source.project import Project
from webmcp_lint.source.script import Script

_ALGORITHMS = ("sha256", "sha384", "sha512")
# Where hosts and servers take a site's headers from.
_HEADER_FILES = (
    *("_headers", "public/_headers", "static/_headers", ".htaccess", "public/.htaccess"),
    *("vercel.json", "netlify.toml", "firebase.json", "staticwebapp.config.json", "nginx.conf"),
    "Caddyfile",
)


def with_new_hashes(fix: Fix, project: Project) -> Fix:
    """The fix, with an edit for each hash that it outdates."""
    by_script: dict[Script, list[Edit]] = {}
    for edit in fix.edits:
        document = project.document(edit.span.file.path)
        if script := document and document.script_at(edit.span):
            by_script.setdefault(script, []).append(edit)
    more = [edit for script, own in by_script.items() for edit in _hashes_of(script, own, project)]
    return fix._replace(edits=(*fix.edits, *more), safe=False) if more else fix


def _hashes_of(script: Script, edits: list[Edit], project: Project) -> Iterator[Edit]:
    root = project.packages.root_of_file(script.file.path)
    headers = [os.path.join(root, name) for name in _HEADER_FILES]
    headers = [path for path in headers if project.store.exists(path)]
    for algorithm in _ALGORITHMS:
        paths = project.mentioning(algorithm)
        if not paths and not headers:
            continue
        old, new = (_digest(algorithm, _served(script, made)) for made in ([], edits))
        for path in (path for path in headers if old in project.data(path)):
            name = os.path.relpath(path, root)
            raise Withheld(f"`{name}` allows this script by its hash. Change the two by hand.")
        for file in filter(None, map(project.store.file, paths)):
            start = -1
            while (start := file.data.find(old, start + 1)) >= 0:
                yield Edit(Span(file, start, start + len(old)), new.decode())


def _served(script: Script, edits: list[Edit]) -> bytes:
    """The script's text as the browser hashes it."""
    file, data = script.extent.file, edited(script.extent, edits)
    if script.outer:
        # Of `<\/script>`, the first sign still counts as the script's.
        return syntax.unescape(data.removesuffix(b"<").decode("utf-8", "replace")).encode()
    is_inline = script.extent != Span(file, 0, len(file.data))
    return data.replace(b"\r\n", b"\n") if is_inline else data


def _digest(algorithm: str, data: bytes) -> bytes:
    return b"%s-%s" % (algorithm.encode(), b64encode(hashlib.new(algorithm, data).digest()))
