// Runs a WASI command so that it ends as a native program would: node launch.cjs MODULE [args]
const { readFileSync, realpathSync } = require("node:fs");
const { parse, relative, sep } = require("node:path");
const { isMainThread, parentPort, Worker, workerData } = require("node:worker_threads");

/** Calls nest on the engine's own stack, and the main thread's ends before 20,000 frames. */
const STACK_MEGABYTES = 64;

/** Windows has no signals. There a process ends with the code of the exception. */
const EXCEPTIONS = { SIGILL: 0xc000001d, SIGSEGV: 0xc00000fd };

function endBy(signal) {
  if (process.platform === "win32") process.exit(EXCEPTIONS[signal]);
  else process.kill(process.pid, signal);
}

function launch() {
  // V8 would start with its quick compiler, and cannot leave that code in the middle of a long loop.
  require("node:v8").setFlagsFromString("--no-liftoff");
  // Node ignores SIGPIPE. Taking away a signal's last listener restores its default.
  const ignore = () => {};
  process.on("SIGPIPE", ignore).off("SIGPIPE", ignore);
  const worker = new Worker(__filename, {
    workerData: { args: process.argv.slice(2), folder: process.cwd() },
    resourceLimits: { stackSizeMb: STACK_MEGABYTES },
    // The program writes to the descriptors itself. This drops only Node's warning that WASI is experimental.
    stdout: true,
    stderr: true,
  });
  worker.on("message", ({ status, signal }) => (signal ? endBy(signal) : process.exit(status)));
  worker.on("error", (error) => {
    console.error(`cannot run '${process.argv[2]}': ${error.message}`);
    process.exit(1);
  });
}

/** For each call that takes paths: where each path's folder and its bytes stand among the arguments. */
const PATHS = {
  path_open: [[0, 2]],
  path_filestat_get: [[0, 2]],
  path_unlink_file: [[0, 1]],
  path_create_directory: [[0, 1]],
  path_remove_directory: [[0, 1]],
  path_rename: [
    [0, 1],
    [3, 4],
  ],
};
const [WORKING_FOLDER, ROOT] = [3, 4];
const ERRNOS = { EACCES: 2, ELOOP: 32, ENAMETOOLONG: 37, ENOENT: 44, ENOTDIR: 54 };
const IO_ERROR = 29;

/**
 * Puts each path under the root, with its links resolved, as Node would take `link/..` for `.`, which only Windows does.
 * The runtime leaves room for that after a path. Gives an errno.
 */
function resolvePaths(call, values, { buffer }, folder) {
  for (const [handle, at] of PATHS[call] ?? []) {
    const base = values[handle] === WORKING_FOLDER ? Buffer.from(folder).toString("latin1") : "";
    const path = `${base}/${Buffer.from(buffer, values[at] >>> 0, values[at + 1]).toString("latin1")}`;
    try {
      const real = `.${process.platform === "win32" ? path : resolveLinks(path, at === 2 && values[1] === 1)}`;
      values[handle] = ROOT;
      values[at + 1] = Buffer.from(buffer).write(real, values[at] >>> 0, "latin1");
    } catch (error) {
      return ERRNOS[error.code] ?? IO_ERROR;
    }
  }
  return 0;
}

/** The text has one character for each byte. The last name need not exist. */
function resolveLinks(path, followsLast) {
  const resolve = (text) => realpathSync.native(Buffer.from(text, "latin1"), "latin1");
  const [, parent, last] = /^(.*\/)([^/]+\/*)$/s.exec(path);
  try {
    if (followsLast) return resolve(path);
  } catch (error) {
    if (error.code !== "ENOENT") throw error;
  }
  return `${resolve(parent)}/${last}`;
}

function run({ args, folder }) {
  const { WASI } = require("node:wasi");
  // The runtime finds relative paths from the first folder's name, and the second is its drive.
  const { root } = parse(folder);
  const here = `/${relative(root, folder).replaceAll(sep, "/")}/`;
  const preopens = { [here]: folder, "/": root };
  const wasi = new WASI({ version: "preview1", args, env: process.env, preopens, returnOnExit: true });
  // Called directly from WebAssembly, Node 20's functions abort the process once memory has grown.
  const wrapped = Object.entries(wasi.wasiImport).map(([name, call]) => [
    name,
    (...values) => resolvePaths(name, values, instance.exports.memory, here) || call(...values),
  ]);
  const module = new WebAssembly.Module(readFileSync(args[0]));
  const instance = new WebAssembly.Instance(module, { wasi_snapshot_preview1: Object.fromEntries(wrapped) });
  try {
    return { status: wasi.start(instance) };
  } catch (error) {
    if (!(error instanceof WebAssembly.RuntimeError || error instanceof RangeError)) throw error;
    return { signal: error.message === "unreachable" ? "SIGILL" : "SIGSEGV" };
  }
}

if (isMainThread) launch();
else parentPort.postMessage(run(workerData));
