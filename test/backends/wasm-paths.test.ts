// Paths under folders that another runtime has opened, and through links under our own launcher.
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { execute, folderWith, ROOT, zero } from "../support/cli.ts";

const CAT = `pub fn main(world: World) -> Void raises {
    var buffer: [64]u8 = [0; 64]
    for index in 1..std.args.len() {
        let count: Maybe<usize> = std.fs.readBytes(check std.args.get(index), buffer)
        if count.has {
            check world.out.write(buffer[..count.value])
        }
        check world.out.write(",")
    }
}
`;

/** A host that only opens the folders that it is told to. */
const PLAIN_HOST = `const { WASI } = require("node:wasi");
const [preopens, ...args] = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args, preopens: JSON.parse(preopens) });
const code = new WebAssembly.Module(require("node:fs").readFileSync(args[0]));
wasi.start(new WebAssembly.Instance(code, { wasi_snapshot_preview1: wasi.wasiImport }));`;

function prepared(): string {
  const files = Object.fromEntries(["f", "a/f", "a/inner/f", "b/f"].map((path) => [path, path]));
  const cwd = folderWith({ ...files, "cat.0": CAT, "host.cjs": PLAIN_HOST });
  symlinkSync("a/inner", join(cwd, "link"));
  symlinkSync("../f", join(cwd, "a/inner/up"));
  const env = { ZERO_BACKEND_PATH: join(ROOT, "backends") };
  expect(zero(["build", "--backend", "wasm", "cat.0", "--out", "cat.wasm"], { cwd, env }).stderr).toBe("");
  return cwd;
}

test.each([
  [{ "/data": "a", "/more": "b" }, "/data/f /more/f /data/inner/f /dataf /f", "a/f,b/f,a/inner/f,,,"],
  [{ "/": "a", "/inner/": "b" }, "/f //inner/./f f", "a/f,b/f,a/f,"],
  [{ ".": "a", second: "b" }, "f ./inner/f second/f ./second/f /f", "a/f,a/inner/f,b/f,b/f,,"],
  [{ ".": "a", "/": "b" }, "f /f", "a/f,b/f,"],
  [{ "/work": "a" }, "f inner/f", "a/f,a/inner/f,"],
])("with the folders %j, %s", (preopens, paths, stdout) => {
  const cwd = prepared();
  const args = ["--no-warnings", "host.cjs", JSON.stringify(preopens), "cat.wasm", ...paths.split(" ")];
  expect(execute(process.execPath, args, { cwd })).toMatchObject({ status: 0, stdout, stderr: "" });
});

test("a path through a link opens what the system would", () => {
  const cwd = prepared();
  const paths = [
    "link/../f",
    "link/up",
    `${cwd}/link/../f`,
    `${cwd}/../${cwd.split("/").at(-1)}/f`,
    "none/../f",
    "f/../f",
  ];
  const read = (path: string): string => {
    try {
      return readFileSync(path.startsWith("/") ? path : `${cwd}/${path}`, "utf8");
    } catch {
      return "";
    }
  };
  expect(paths.map(read)).toEqual(["a/f", "a/f", "a/f", "f", "", ""]);
  const ran = execute(process.execPath, [join(ROOT, "backends/wasm/runtime/launch.cjs"), "cat.wasm", ...paths], {
    cwd,
  });
  expect(ran.stdout).toBe(paths.map((path) => `${read(path)},`).join(""));
});
