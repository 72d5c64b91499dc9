// Install the tarballs of a folder in an empty project, and use them: `node packaging/smoke.mjs DIR`.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const packages = process.argv[2];
const cwd = mkdtempSync(join(tmpdir(), "webmcp-lint-smoke-"));

/**
 * Through a shell, as npm is a script on Windows.
 * @param {string} command
 * @param {number} status the exit code that it must give
 */
function run(command, status, input = "") {
  const done = spawnSync(command, { cwd, shell: true, encoding: "utf8", input });
  assert.equal(done.status, status, `${command}\n${done.stdout}${done.stderr}`);
  return done.stdout;
}

/** @param {object} message */
function framed(message) {
  const body = JSON.stringify({ jsonrpc: "2.0", ...message });
  return `Content-Length: ${body.length}\r\n\r\n${body}`;
}

try {
  const tarballs = readdirSync(packages).filter((name) => name.endsWith(".tgz"));
  for (const name of tarballs) cpSync(join(packages, name), join(cwd, name));
  cpSync(new URL("../sample_repos/hotel", import.meta.url), join(cwd, "site"), { recursive: true });
  writeFileSync(join(cwd, "package.json"), "{}");
  run(`npm install --no-audit --no-fund ${tarballs.map((name) => `./${name}`).join(" ")}`, 0);

  const lint = "npx --no -- webmcp-lint";
  assert.match(run(`${lint} "site/**/*.js"`, 1), /error\[missing-field]/);
  assert.match(run(`${lint} list --format html`, 0), /find_rooms/);
  assert.match(run(`${lint} init --baseline`, 0), /Wrote \.webmcp-lint\.yaml/);
  assert.match(run(lint, 0), /in the baseline/);
  const start = { id: 1, method: "initialize", params: { capabilities: {} } };
  const talk = [start, { id: 2, method: "shutdown" }, { method: "exit" }].map(framed).join("");
  assert.match(run(`${lint} server`, 0, talk), /codeActionProvider/);
  console.log(`${tarballs.join(" and ")} work.`);
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
