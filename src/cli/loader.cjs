#!/usr/bin/env node
// The `zero` bin: starts the bundled CLI from V8's code cache, which saves compiling its JavaScript on every run.
// V8 checks only a source's length, so a cache file starts with the very text that it was made from, and its name
// holds all that V8 would refuse it for. V8 does not check the code at all, and crashes on any damage, so that follows
// twice: comparing the copies costs less than loading a hash. One that is missing, stale or unwritable only costs time.
"use strict";
const fs = require("node:fs");
const { join, sep } = require("node:path");
const { Script } = require("node:vm");

const bundle = join(__dirname, "cli", "main.cjs");
const source = fs.readFileSync(bundle);
// The bundle is ASCII, and is one function expression.
const text = source.latin1Slice();
const piece = Buffer.allocUnsafe(64 * 1024);
const args = process.argv.slice(2);

const COMPILING = ["build", "run", "check", "test", "size"];
const TINY_BYTES = 512;

/**
 * A cache holds the functions that had run when it was saved, and costs as much to load as it holds. A program of a
 * few lines runs half as many as any other, so it shares a lean cache with the commands that compile nothing.
 */
function isLean() {
  if (!COMPILING.includes(args[0])) return true;
  try {
    const input = args.find((arg) => arg.endsWith(".0"));
    return input !== undefined && fs.statSync(input).size <= TINY_BYTES;
  } catch {
    return true;
  }
}

/** Such as `node-v20.20.2-linux-x64.cache`. Node's flags add a digest, so that they cannot displace the usual file. */
function cacheName() {
  const flags = `${process.env.NODE_OPTIONS ?? ""}${process.execArgv.join("")}`;
  let digest = 0;
  for (let at = 0; at < flags.length; at++) digest = (digest * 31 + flags.charCodeAt(at)) >>> 0;
  const node = `node-${process.version}-${process.platform}-${process.arch}${flags && `-${digest}`}`;
  return `${node}${isLean() ? "-lean" : ""}.cache`;
}

/** Beside the bundle, or else, for an install that the user cannot write to, in the user's cache. */
function cachePaths() {
  const { ZERO_CACHE_DIR, HOME, USERPROFILE } = process.env;
  const home = HOME || USERPROFILE;
  const folders = [join(__dirname, "cli"), ZERO_CACHE_DIR || (home && join(home, ".zero", "cache", "native"))];
  const name = cacheName();
  return folders.filter(Boolean).map((folder) => join(folder, name));
}

/** Whether the file's next bytes are these. It reads them piece by piece, as fresh memory costs more than the reading. */
function continuesWith(file, bytes) {
  for (let at = 0; at < bytes.length; at += piece.length) {
    const expected = bytes.subarray(at, at + piece.length);
    if (!expected.equals(piece.subarray(0, fs.readSync(file, piece, 0, expected.length, null)))) return false;
  }
  return true;
}

function readCache() {
  for (const path of paths) {
    let file;
    try {
      file = fs.openSync(path, "r");
      if (!continuesWith(file, source)) continue;
      // Fresh memory is costly, so the code takes the source's place if it fits.
      const length = (fs.fstatSync(file).size - source.length) >> 1;
      const code = length <= source.length ? source.subarray(0, length) : Buffer.allocUnsafe(length);
      if (fs.readSync(file, code, 0, length, null) === length && continuesWith(file, code)) return { path, code };
    } catch {
    } finally {
      if (file !== undefined) fs.closeSync(file);
    }
    source.latin1Write(text);
  }
  return undefined;
}

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return error.code === "EPERM";
  }
}

/** Removes what writers that were killed have left beside `path`. */
function removeUnfinished(path) {
  try {
    for (const name of fs.readdirSync(join(path, ".."))) {
      const writer = /^node-v.*\.cache\.(\d+)$/.exec(name);
      if (writer !== null && !isRunning(Number(writer[1]))) fs.rmSync(join(path, "..", name));
    }
  } catch {}
}

function saveCache() {
  const code = script.createCachedData();
  for (const path of paths) {
    const temporary = `${path}.${process.pid}`;
    try {
      fs.mkdirSync(join(path, ".."), { recursive: true });
      removeUnfinished(path);
      fs.writeFileSync(temporary, Buffer.concat([Buffer.from(text, "latin1"), code, code]));
      fs.renameSync(temporary, path);
      return;
    } catch {
      if (fs.existsSync(temporary)) fs.rmSync(temporary);
    }
  }
}

const paths = cachePaths();
const cache = readCache();
const script = new Script(text, { filename: bundle, cachedData: cache?.code });
const requireFromBundle = (id) => require(id.startsWith(".") ? join(bundle, "..", id) : id);
const { main } = script.runInThisContext()(requireFromBundle, {
  root: join(__dirname, "..", sep),
  get url() {
    return require("node:url").pathToFileURL(bundle).href;
  },
});

main(args).then((status) => {
  // A cache is worth saving only after a whole compile.
  if (status === 0 && (args[0] === "build" || args[0] === "run")) {
    if (script.cachedDataRejected === false) removeUnfinished(cache.path);
    else saveCache();
  }
  // All output has been written, and a timer that a backend has left must not keep the command waiting.
  process.exit(status);
});
