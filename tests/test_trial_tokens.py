"""Where origin-trial tokens are read, and what Chromium does with an expired one."""

import base64
import json
import time
from urllib.parse import urlsplit

import pytest

import webmcp_lint

DAY = 86_400
RULE = "expired-trial-token"
SIGN = """
const { generateKeyPairSync, sign } = require("node:crypto");
const { publicKey, privateKey } = generateKeyPairSync("ed25519");
const tokens = JSON.parse(process.argv[1]).map((unsigned) => {
  const token = Buffer.from(unsigned, "base64");
  sign(null, Buffer.concat([token.subarray(0, 1), token.subarray(65)]), privateKey).copy(token, 1);
  return token.toString("base64");
});
const key = publicKey.export({ format: "der", type: "spki" }).subarray(-32).toString("base64");
console.log(JSON.stringify([key, tokens]));
"""


def token(days_left, feature="WebMCP", origin="https://seeds.example:443"):
    expiry = int(time.time()) + days_left * DAY
    payload = json.dumps({"origin": origin, "feature": feature, "expiry": expiry}).encode()
    return base64.b64encode(b"\3" + bytes(64) + len(payload).to_bytes(4) + payload).decode()


def meta(content):
    return f'<meta http-equiv="origin-trial" content="{content}">'


def lint(project, files, old, new=None):
    """`OLD` and `NEW` in the files stand for the tokens."""
    project.write({p: t.replace("OLD", old).replace("NEW", new or "") for p, t in files.items()})
    return [finding for finding in webmcp_lint.lint().findings if finding.rule == RULE]


PLACES = {
    "index.html": "<META HTTP-EQUIV=Origin-Trial\n CONTENT='OLD'>",
    "base.twig": f"<html>{{% block head %}}{meta('OLD')}{{% endblock %}}</html>",
    "app.blade.php": f"@if ($live) {meta('OLD')} @endif",
    "layout.tsx": '() => <html><meta httpEquiv="origin-trial" content="OLD" /></html>',
    "list.jsx": '["OLD"].map((token) => <meta httpEquiv={"origin-trial"} content={token} />)',
    "Layout.astro": '---\nconst t = "OLD";\n---\n<meta http-equiv="origin-trial" content={t} />',
    "App.svelte": '<script>const content = "OLD";</script>\n'
    '<svelte:head><meta http-equiv="origin-trial" {content} /></svelte:head>',
    "app.vue": '<script setup>const t = "OLD";</script>\n'
    '<template><Head><Meta http-equiv="origin-trial" :content="t" /></Head></template>',
    "nuxt.config.ts": "export default defineNuxtConfig({ app: { head: { meta: [\n"
    '{ "http-equiv": "origin-trial", content: "OLD" }] } } });',
    "head.js": 'const content = "OLD";\n'
    "useHead({ meta: [{ httpEquiv: `origin-trial`, content }] });",
    "made.js": 'function add(token) { const tag = document.createElement("meta");\n'
    'tag.httpEquiv = "origin-trial"; tag.content = token; document.head.append(tag); } add("OLD");',
    "set.ts": 'const NAME = "origin-trial", tag = document.createElement("meta");\n'
    'tag.setAttribute("http-equiv", NAME); tag.setAttribute("content", "OLD" as string);',
    "next.config.js": 'const headers = [{ key: "Origin-Trial", value: "OLD" }];',
    "server.js": 'app.use((_, reply) => reply.setHeader("Origin-Trial", "OLD"));',
}


@pytest.mark.parametrize("name", PLACES)
def test_a_token_is_read_there(project, name):
    assert len(lint(project, {name: PLACES[name]}, token(-3))) == 1
    assert lint(project, {name: PLACES[name]}, token(3)) == []
    assert lint(project, {name: PLACES[name]}, token(-3, "Summarizer")) == []


LAYOUT = f"<html><head>{meta('OLD')}{{% block head %}}{{% endblock %}}</head></html>"
MAY_KEEP_IT_WORKING = {
    "page.html": f'{{% extends "base.html" %}}{{% block head %}}{meta("NEW")}{{% endblock %}}',
    "head.html": meta("{{ token }}"),
    "built.html": meta("%VITE_TRIAL_TOKEN%"),
    "Head.jsx": 'export default () => <meta httpEquiv="origin-trial" content={process.env.OT} />',
    "Spread.jsx": 'export default (more) => <meta httpEquiv="origin-trial" {...more} />',
    "write.js": 'document.write(`<meta http-equiv="origin-trial" content="${token}">`);',
    "worker.js": 'new Response(page, { headers: { "Origin-Trial": "OLD, NEW" } });',
    "index.php": '<?php header("Origin-Trial: " . $token);',
    "public/_headers": "/*\n  Origin-Trial: NEW\n",
    "netlify.toml": '[[headers]]\nfor = "/*"\nvalues.Origin-Trial = "NEW"\n',
    "shop/middleware.py": 'response["Origin-Trial"] = settings.TRIAL_TOKEN',
}
CHANGE_NOTHING = {
    "other.html": f"<html>{meta('NEW')}</html>",
    "notes.js": '// add origin-trial\nshow({ id: "origin-trial" }, "Join the origin-trial now");',
    "README.md": meta("NEW"),
    "nginx.conf": "# add_header Origin-Trial NEW;\n",
    "_headers": "/*\n  Origin-Trial: OLD\n",
}


@pytest.mark.parametrize("name", [*MAY_KEEP_IT_WORKING, *CHANGE_NOTHING])
def test_an_expired_layout_beside_another_file(project, name):
    files = {"base.html": LAYOUT, name: (MAY_KEEP_IT_WORKING | CHANGE_NOTHING)[name]}
    assert len(lint(project, files, token(-3), token(3))) == (name in CHANGE_NOTHING)


def test_static_pages_are_judged_apart(project):
    files = {"old.html": meta("OLD"), "new.html": meta("NEW")}
    (finding,) = lint(project, files, token(-3), token(3))
    assert finding.file.endswith("old.html")


def test_the_last_token_is_reported_once_where_it_is_written(project):
    page = 'import { T } from "./trial";\n<meta httpEquiv="origin-trial" content={T} />;'
    older = f'<meta httpEquiv="origin-trial" content="{token(-90)}" />;'
    files = {"a.jsx": page + older, "b.jsx": page, "trial.ts": 'export const T = "OLD";'}
    last = token(-3)
    expiry = json.loads(base64.b64decode(last)[69:])["expiry"]
    (finding,) = lint(project, files, last)
    assert finding.file.endswith("trial.ts")
    assert time.strftime("%Y-%m-%d", time.gmtime(expiry)) in finding.message


def test_chromium_has_the_api_just_where_the_rule_is_silent(project, open_tab, need):
    project.write({"index.html": "<p>"})
    origin = "http://" + urlsplit(open_tab(native=False).page.url).netloc
    unsigned = [token(-2, origin=origin), token(2, origin=origin), token(2, "Other", origin)]
    signed = project.run("-e", SIGN, json.dumps(unsigned), command=need("node"))
    key, (old, new, other) = json.loads(signed.stdout)
    pages = {
        "expired.html": meta(old),
        "valid.html": meta(new),
        "renewed.html": meta(old) + meta(new),
        "other-feature.html": meta(old) + meta(other),
    }
    reported = {finding.file.rpartition("/")[2] for finding in lint(project, pages, "")}
    flags = (f"--origin-trial-public-key={key}",)
    lack_it = {
        name
        for name in pages
        if not open_tab(name, False, flags).page.evaluate("'modelContext' in document")
    }
    assert reported == lack_it == {"expired.html", "other-feature.html"}
