"""Pages that are slow or broken, browsers that fail, and what `probe` leaves behind."""

import json
import os
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from helpers import definition, register, start_interruptible
from probing import browser_script, names, page

from webmcp_lint.browser import process

NEVER = 600
on_linux = pytest.mark.skipif(not Path("/proc/self").exists(), reason="it reads /proc")
LATER = "await new Promise((resolve) => setTimeout(resolve, {}));"


def until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def dead_port():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield unheard.getsockname()[1]


def test_late_tools_are_waited_for(project, site):
    churn = f"""for (;;) {{
      const controller = new AbortController();
      await document.modelContext.registerTool({definition()}, {{ signal: controller.signal }});
      controller.abort();
      {LATER.format(100)}
    }}"""
    pages = {
        "timer": LATER.format(2000) + register(),
        "interval": f"let n = 0; setInterval(async () => {{ if (++n == 3) {register()} }}, 700);",
        "in-worker": f"new Worker('asks.js').onmessage = async () => {{ {register()} }};",
        "chain": "await fetch('slower.json'); await fetch('slow.js');" + register(),
        "body": "await (await fetch('drip.json')).json();" + register(),
        "unread": "fetch('data.json'); fetch('uncached.json');" + register(),
        "toast": f"{LATER.format(400)} setTimeout(() => {{}}, 3000); {LATER.format(1000)}"
        + register(),
        "download": register() + "location.href = 'file.zip';",
        "import": "await import('./slow.js');",
        "busy": "setTimeout(async () => { const end = Date.now() + 2000; while (Date.now() < end);"
        f"await fetch('slow.js'); {register()} }}, 300);",
        "worker": "new Worker('empty.js'); fetch('empty.js', { cache: 'no-store' });" + register(),
        "polling": "setInterval(() => fetch('empty.js', { cache: 'reload' }), 100);" + register(),
        "churn": churn,
    }
    project.write({f"{name}.html": page(code) for name, code in pages.items()})
    project.write({"slow.js": register(), "empty.js": "", "file.zip": "PK"})
    project.write({"asks.js": "fetch('slow.js').then(() => postMessage(1))"})
    project.write({f"{name}.json": "[]" for name in ("slower", "drip", "data", "uncached")})
    site.delays |= {"/slow.js": 1.5, "/slower.json": 3.5}
    site.slow_bodies["/drip.json"] = 4.5
    site.headers["/uncached.json"] = {"Cache-Control": "no-store"}
    report = site.json(*(f"/{name}.html" for name in pages))
    assert names(report) == [["hold_book"]] * len(pages)
    assert [seen["warnings"] for seen in report["pages"]] == [[]] * len(pages)


def test_wait_covers_a_longer_timer(project, site):
    project.write({"index.html": page(LATER.format(4000) + register())})
    assert names(site.json("/", "--wait", "6")) == [["hold_book"]]


def test_a_bad_address_is_named_and_the_others_are_checked(project, site):
    project.write({"index.html": page(register()), "data.json": "{}", "file.zip": "PK"})
    project.write(
        {"stuck.html": page(register("hold_film") + "setTimeout(() => { for (;;); }, 300)")}
    )
    project.write({"unparsed.html": "<script src=silent></script>"})
    site.statuses |= {"/broken": 500, "/private": 403, "/loop": 302}
    site.headers["/loop"] = {"Location": "/loop"}
    site.delays["/silent"] = NEVER
    with dead_port() as port:
        causes = {
            f"http://127.0.0.1:{port}/": "nothing listens there",
            "/missing": "status 404",
            "/broken": "status 500",
            "/private": "use --connect",
            "/loop": "redirects without end",
            "/data.json": "is application/json",
            "/file.zip": "no HTML page",
            "/silent": "no answer in 6 s",
            "/unparsed.html": "did not finish loading in 6 s",
            "/stuck.html": "hangs",
        }
        done = site.run(*causes, "/", "--timeout", "6", "--format", "json")
    report = json.loads(done.stdout)
    errors = [line for line in done.stderr.splitlines() if line.startswith("error: ")]
    for (address, cause), line in zip(causes.items(), errors, strict=True):
        assert f"{address}: " in line and cause in line
    assert (done.returncode, names(report)[-2:]) == (2, [["hold_film"], ["hold_book"]])
    assert (report["summary"]["pages"], report["summary"]["failed_pages"]) == (1, len(causes))


def test_a_run_that_checked_nothing_looks_so_and_keeps_the_saved_list(project, site):
    project.write({"tools.json": "earlier"})
    done = site.run("/missing", "--save", "tools.json")
    assert (done.returncode, project.read("tools.json")) == (2, "earlier")
    assert "No page could be checked." in done.stdout and "No findings" not in done.stdout


def test_a_redirect_is_followed_and_told(project, site):
    project.write({"end.html": page(register())})
    project.write({"script.html": page(register("left_behind") + "location.replace('end.html')")})
    project.write({"meta.html": '<meta http-equiv="refresh" content="1; url=end.html">'})
    site.statuses["/old"], site.headers["/old"] = 301, {"Location": "/end.html"}
    starts = ["/old", "/script.html", "/meta.html"]
    done = site.run(*starts, "--format", "json")
    assert (done.returncode, names(json.loads(done.stdout))) == (0, [["hold_book"]] * 3)
    for start in starts:
        assert f"{site.at(start)}: redirected to {site.at('/end.html')}" in done.stderr


def test_what_only_delays_a_page_is_a_warning(project, site):
    dialogs = f"alert('Welcome'); if (!confirm('Delete all?')) {{ {register()} }}"
    frame = f'<iframe src="{site.at("/frame.html", "localhost")}"></iframe>'
    pages = {
        "dialog": page(dialogs),
        "still waiting": page(register() + "fetch('silent');"),
        "`load`": page(register(), "<img src=silent>"),
        "could not be read": page(register(), frame),
        "did not load": page(register(), "<iframe src=gone.html></iframe>"),
    }
    project.write({f"{number}.html": text for number, text in enumerate(pages.values())})
    project.write({"frame.html": page("setTimeout(() => { for (;;); }, 100)")})
    site.delays["/silent"] = NEVER
    report = site.json(*(f"/{number}.html" for number in range(len(pages))), codes=[0])
    assert names(report) == [["hold_book"]] * len(pages)
    for cause, seen in zip(pages, report["pages"], strict=True):
        assert seen["warnings"] and all(cause in warning for warning in seen["warnings"])


def test_a_page_without_tools_tells_what_broke(project, site):
    pages = {
        "threw TypeError: document.modelContext": "document.modelContext.provideContext({});",
        f"status 404 for {site.at('/gone.js')}": "import './gone.js';",
        "": register() + "throw new Error('of no concern');",
    }
    project.write({f"{number}.html": page(code) for number, code in enumerate(pages.values())})
    report = site.json(*(f"/{number}.html" for number in range(len(pages))))
    for cause, seen in zip(pages, report["pages"], strict=True):
        assert [cause in warning for warning in seen["warnings"]] == [True] * bool(cause)


def test_a_site_that_only_knows_the_old_api_is_not_passed_in_silence(project, site):
    project.copy_sample("notes")
    assert "no page tried to offer a tool" in site.run("/").stderr
    assert "navigator.modelContext`, which is gone" in site.run("/", "--source", ".").stdout


def test_a_browser_that_will_not_do_is_named(project, site, chromium, tmp_path):
    project.write({"index.html": page(register())})
    old = browser_script(tmp_path / "old", chromium, drops="--enable-features=WebMCP")
    for browser, cause in (
        (old, "has no WebMCP"),
        ("false", "did not start"),
        ("nowhere/chrome", "no such program"),
    ):
        done = site.run("/", browser=browser)
        assert (done.returncode, done.stdout, cause in done.stderr) == (2, "", True), done.stderr


def test_no_browser_is_an_error(project, need, tmp_path):
    program = need("webmcp-lint")
    with dead_port() as port:
        done = project.run(
            "probe", f"localhost:{port}", command=program, env={"PATH": str(tmp_path)}
        )
        assert (done.returncode, "--browser PATH" in done.stderr) == (2, True)
        done = project.run("probe", f"localhost:{port}", "--connect", str(port))
        assert (done.returncode, "no browser answers there" in done.stderr) == (2, True)


@pytest.mark.parametrize(("user", "flags"), [(0, ["--no-sandbox"]), (1000, [])])
def test_the_sandbox_stays_on_except_as_root(monkeypatch, user, flags):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    assert [flag for flag in process.flags_for("profile", True) if "sandbox" in flag] == flags


def processes_naming(text):
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if text.encode() in (path / "cmdline").read_bytes():
                yield int(path.name)


@on_linux
@pytest.mark.parametrize(
    ("stop", "code"), [(None, 0), (signal.SIGINT, 130), (signal.SIGTERM, -signal.SIGTERM)]
)
def test_no_process_or_file_is_left(project, site, stop, code):
    download = page(register() + "document.links[0].click();", "<a href=a.zip download></a>")
    project.write({"index.html": download, "a.zip": "PK"})
    site.delays["/"] = NEVER if stop else 2
    with tempfile.TemporaryDirectory(prefix="too long for the path of a socket " * 3) as home:
        env = os.environ | {"HOME": home, "TMPDIR": home}
        more = {"env": env, "stderr": subprocess.PIPE, "text": True}
        with start_interruptible("probe", site.at(), "--browser", site.browser, **more) as running:
            until(lambda: site.requests)
            started = [*processes_naming(home)]
            if stop:
                running.send_signal(stop)
            assert (running.wait(60), running.stderr.read()) == (code, "")
        assert len(started) > 2
        assert [number for number in started if Path("/proc", str(number)).exists()] == []
        assert [path for path in Path(home).iterdir() if not path.name.startswith(".")] == []
        assert [*Path(home).glob(".org.*"), *Path(home).glob(".config/chromium")] == []


@on_linux
@pytest.mark.parametrize(
    ("victim", "causes"),
    [("--type=renderer", [None, "crashed the", None]), ("--headless", [None, "closed", "closed"])],
)
def test_a_crash_costs_only_what_it_must(project, site, victim, causes):
    project.write({"index.html": page(register()), "slow.html": page("await fetch('silent');")})
    site.delays["/silent"] = NEVER
    with tempfile.TemporaryDirectory() as home:
        pages = map(site.at, ("/", "/slow.html", "/?again"))
        command = ["webmcp-lint", "probe", *pages, "--browser", site.browser, "--format", "json"]
        env = os.environ | {"TMPDIR": home}
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as running:
            until(lambda: "/silent" in site.requests)
            # Otherwise the next tab could be given a spare process that is about to be killed.
            running.send_signal(signal.SIGSTOP)
            for number in {*processes_naming(home)} & {*processes_naming(victim)}:
                with suppress(ProcessLookupError):
                    os.kill(number, signal.SIGKILL)
            time.sleep(1)
            running.send_signal(signal.SIGCONT)
            report = json.load(running.stdout)
    assert (running.returncode, names(report)[0]) == (2, ["hold_book"])
    for cause, seen in zip(causes, report["pages"], strict=True):
        assert cause in seen["failure"] if cause else not seen["failure"]


@on_linux
def test_the_browser_ends_even_if_the_command_is_killed(site, tmp_path):
    site.delays["/"] = NEVER
    command = ["webmcp-lint", "probe", site.at(), "--browser", site.browser]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}) as running:
        until(lambda: site.requests)
        assert [*processes_naming(f"={tmp_path}/")]
        running.kill()
    until(lambda: not [*processes_naming(f"={tmp_path}/")])


def test_connect_uses_the_session_and_closes_only_its_own_tab(project, site, tmp_path):
    project.write({"in.html": "<script>document.cookie = 'user=ada'; fetch('done')</script>"})
    project.write({"index.html": page(register())})
    site.delays["/silent"] = NEVER
    flags = [f for f in process.flags_for(tmp_path / "own", True) if f != "--no-startup-window"]
    port_file = tmp_path / "own/DevToolsActivePort"
    command = [site.browser, *flags, site.at("/in.html")]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as browser:
        try:
            until(lambda: "/done" in site.requests and port_file.exists())
            port = port_file.read_text().split()[0]

            def tabs():
                with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/json") as reply:
                    return [tab["url"] for tab in json.load(reply) if tab["type"] == "page"]

            site.received.clear()
            assert names(project.json("probe", site.at(), "--connect", port)) == [["hold_book"]]
            assert {headers["Cookie"] for headers in site.received} == {"user=ada"}
            command = ["webmcp-lint", "probe", site.at("/silent"), "--connect", f"localhost:{port}"]
            with subprocess.Popen(command) as running:
                until(lambda: "/silent" in site.requests)
                running.terminate()
            until(lambda: tabs() == [site.at("/in.html")])
        finally:
            browser.terminate()


def test_check_opens_no_connection_and_says_what_it_cannot_run(project):
    project.write({".webmcp-lint.yaml": "probe: { addresses: [http://localhost:1/] }"})
    project.write({"a.js": "// webmcp-lint-disable-next-line never-offered\n" + register()})
    script = """import sys
from webmcp_lint.cli.main import main
sys.addaudithook(lambda event, _: event.startswith("socket.") and print("SOCKET"))
main()"""
    done = project.run("-c", script, "--select", "never-offered,linter", command="python")
    assert "No findings" in done.stdout and "SOCKET" not in done.stdout
    assert "only `webmcp-lint probe` can" in done.stderr
