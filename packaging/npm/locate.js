"use strict";
const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { dirname, join } = require("node:path");

/** @param {string} path */
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/** @param {string} folder that of a build */
function programIn(folder) {
  return join(folder, "build", process.platform === "win32" ? "webmcp-lint.exe" : "webmcp-lint");
}

/** The report takes some milliseconds, so only a run that fails asks for it. */
function isMusl() {
  if (process.platform !== "linux") return false;
  const { header } = /** @type {{ header: object }} */ (process.report.getReport());
  return !("glibcVersionRuntime" in header);
}

/** @param {{ name: string, optionalDependencies: object, repository: { url: string } }} launcher */
function noBuild(launcher) {
  const builds = Object.keys(launcher.optionalDependencies);
  const platforms = builds.map((name) => name.slice(launcher.name.length + 1));
  const own = `${process.platform}-${process.arch}${isMusl() ? " with musl, as on Alpine" : ""}`;
  return new Error(
    platforms.includes(own)
      ? `the build for ${own} is not installed. It is the optional dependency ` +
          `${launcher.name}-${own}: install again on this machine, without --omit=optional.`
      : `webmcp-lint has no build for ${own}, only for ${platforms.join(", ")}. ` +
          `With Python 3.11 or newer: pip install ${launcher.repository.url}`,
  );
}

/**
 * This platform's program, for the launcher that has this manifest. An error says why there is none.
 * @param {string} manifest
 */
function locate(manifest) {
  const launcher = readJson(manifest);
  const name = `${launcher.name}-${process.platform}-${process.arch}`;
  let found, version;
  try {
    found = createRequire(manifest).resolve(`${name}/package.json`);
    ({ version } = readJson(found));
  } catch {
    throw noBuild(launcher);
  }
  if (version !== launcher.version) {
    throw new Error(`${launcher.name} is ${launcher.version}, and ${name} is ${version}. Install both again.`);
  }
  return programIn(dirname(found));
}

module.exports = { isMusl, locate, noBuild, programIn };
