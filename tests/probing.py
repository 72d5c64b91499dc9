"""A site on loopback whose answers a test can choose, and `probe` in a browser kept to loopback."""

import json
import shlex
import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

# A name that is not this machine's to the browser, and so is no secure context.
INSECURE_HOST = "shop.test"
_ONLY_LOOPBACK = (
    f"--host-resolver-rules=MAP {INSECURE_HOST} 127.0.0.1, MAP * ~NOTFOUND, "
    "EXCLUDE 127.0.0.1, EXCLUDE localhost"
)


def page(code="", markup=""):
    return f'<!doctype html><meta charset="utf-8">{markup}\n<script type="module">\n{code}</script>'


def form(name="find_films", fields="<label>Title <input name=title></label>", more=""):
    about = 'tooldescription="Look for films on the shelves by their title."'
    return f'<form toolname="{name}" {about} {more}>{fields}</form>'


def browser_script(path, program, *flags, drops=""):
    """A browser that is started with these flags too, and without the one that it drops."""
    path.write_text(
        "#!/bin/sh\n"
        f'for flag do shift; [ "$flag" = "{drops}" ] || set -- "$@" "$flag"; done\n'
        f'exec {shlex.join([program, "--no-proxy-server", _ONLY_LOOPBACK, *flags])} "$@"\n'
    )
    path.chmod(0o755)
    return str(path)


class _Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        site, path = self.server.site, self.path.partition("?")[0]
        site.requests.append(self.path)
        site.received.append(self.headers)
        with suppress(ConnectionError):
            if site.is_over.wait(site.delays.get(path, 0)):
                return
            if site.login not in (None, self.headers["Authorization"]):
                self.send_response(401)
                self.send_header("WWW-Authenticate", 'Basic realm="site"')
                self.end_headers()
            elif path in site.statuses:
                self.send_response(site.statuses[path])
                self.send_header("Content-Length", "0")
                self.end_headers()
            else:
                super().do_GET()

    def copyfile(self, source, target):
        self.server.site.is_over.wait(self.server.site.slow_bodies.get(self.path, 0))
        super().copyfile(source, target)

    def end_headers(self):
        for name, value in self.server.site.headers.get(self.path.partition("?")[0], {}).items():
            self.send_header(name, value)
        super().end_headers()


class Site:
    """Serves the project's files. Headers, statuses and delays are by path."""

    def __init__(self, project, port, browser):
        self.project, self.port, self.browser = project, port, browser
        self.headers, self.statuses, self.delays, self.slow_bodies = {}, {}, {}, {}
        # The `Authorization` that every request needs.
        self.login = None
        # The path and the headers of each request.
        self.requests, self.received = [], []
        self.is_over = threading.Event()

    def at(self, path="/", host="127.0.0.1"):
        return f"http://{host}:{self.port}{path}"

    def run(self, *arguments, browser=None):
        """An argument that starts with `/` is one of the site's pages."""
        given = [self.at(text) if text.startswith("/") else text for text in arguments]
        return self.project.run("probe", *given, "--browser", browser or self.browser)

    def json(self, *arguments, codes=(0, 1), **more):
        done = self.run(*arguments, "--format", "json", **more)
        assert done.returncode in codes, done.stderr
        return json.loads(done.stdout)


@contextmanager
def serving(project, browser, folder="."):
    handler = partial(_Handler, directory=project.path / folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.site = Site(project, server.server_port, browser)
        threading.Thread(target=partial(server.serve_forever, 0.02), daemon=True).start()
        try:
            yield server.site
        finally:
            server.site.is_over.set()
            server.shutdown()


def names(report):
    """Of the tools on each page."""
    return [sorted(tool["name"] for tool in page["tools"]) for page in report["pages"]]


def found(report, *keys):
    """The findings' rules, or else these keys of each."""
    findings = report["findings"]
    return sorted(tuple(f[key] for key in keys) if keys else f["rule"] for f in findings)
