#!/usr/bin/env node
"use strict";
const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { isMusl, locate, noBuild } = require("./locate.js");

/** @type {NodeJS.Signals[]} */
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
const manifest = require.resolve("./package.json");

/** @param {unknown} error */
function fail(error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exit(2);
}

/** @param {string} program */
function run(program) {
  // On Windows the console tells the child of Ctrl-C, and `kill` would end it with no clean-up.
  /** @param {NodeJS.Signals} signal */
  const passOn = (signal) => process.platform !== "win32" && child.kill(signal);
  for (const signal of SIGNALS) process.on(signal, passOn);
  const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
  child.on("error", (error) =>
    fail(isMusl() ? noBuild(require(manifest)) : `the build cannot be started: ${error.message}`),
  );
  child.on("exit", (code, signal) => {
    for (const each of SIGNALS) process.off(each, passOn);
    // Node outlives some signals, such as SIGPIPE. Its exit code is then the one that shells give.
    process.exitCode = signal ? 128 + constants.signals[signal] : (code ?? 2);
    if (signal) process.kill(process.pid, signal);
  });
}

try {
  run(locate(manifest));
} catch (error) {
  fail(error);
}
