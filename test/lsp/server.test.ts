// `zero lsp` over its protocol, and in a real editor.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { Client } from "../../bench/lsp-client.ts";
import { BIN, execute, folderWith, hasTool, ROOT } from "../support/cli.ts";
import { MANIFEST } from "./support.ts";

async function started(): Promise<Client> {
  const client = new Client([BIN]);
  onTestFinished(() => void client.server.kill());
  await client.initialize();
  return client;
}

test("diagnostics follow edits and the disk, and the server ends when it is told to", async () => {
  const folder = folderWith({ "other.0": "const ONE: i32 = 1\n" });
  const uri = pathToFileURL(join(folder, "main.0")).href;
  const client = await started();
  const [error] = await client.open(uri, "use other\nconst TWO: i32 = ONF\n");
  expect(error).toMatchObject({ code: "NAM003", severity: 1, message: expect.stringContaining("did you mean 'ONE'?") });
  expect(await client.change(uri, { range: error.range, text: "UNO" })).toHaveLength(1);
  writeFileSync(join(folder, "other.0"), "const UNO: i32 = 1\n");
  expect(await client.notify("workspace/didChangeWatchedFiles", { changes: [] }, uri)).toEqual([]);
  await client.connection.sendRequest("shutdown");
  const ended = once(client.server, "exit");
  await client.connection.sendNotification("exit");
  expect(await ended).toEqual([0, null]);
});

test("the server ends with its input", async () => {
  const { server } = await started();
  server.stdin?.end();
  expect(await once(server, "exit")).toEqual([1, null]);
});

test("no build loads the server, whose bundle carries its libraries' licence", () => {
  expect(readFileSync(join(ROOT, "dist/cli/main.cjs"), "latin1")).not.toContain("textDocument/");
  expect(readFileSync(join(ROOT, "dist/cli/lsp.cjs"), "latin1")).toContain("Permission is hereby granted");
});

test.skipIf(!hasTool("nvim"))("Neovim, set up as the manual says, gets every feature", () => {
  const setUp = /```lua\n([^`]*)```/.exec(readFileSync(join(ROOT, "docs/editors.md"), "utf8"))?.[1] ?? "";
  const cwd = folderWith({
    "bin/zero": `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`,
    "init.lua": setUp,
    "zero.toml": MANIFEST,
    "src/point.0": "type Point {\n    /// Größe.\n    x: i32,\n}\n",
    "src/main.0": '\ufeffuse point\r\n\r\nfn f(p: Point) -> Bool {\r\n    return "😀é" ==   oops && p.x == 1\r\n}\r\n',
  });
  const script = join(ROOT, "test/lsp/neovim.lua");
  const { stdout, stderr } = execute(
    "nvim",
    ["--headless", "-n", "-i", "NONE", "-u", "init.lua", "src/main.0", "-c", `luafile ${script}`],
    { cwd, env: { HOME: cwd, PATH: `${cwd}/bin:${process.env.PATH}`, LANG: "C.UTF-8" } },
  );
  expect(stdout, stderr).toMatch(/^\{/);
  expect(JSON.parse(stdout)).toEqual({
    underlined: "oops",
    hover: "Point.x: i32\n\nGröße.",
    references: 2,
    symbols: ["f"],
    formatted: '    return "😀é" == "" && p.x == 1',
    completion: ["x"],
    definition: ["point.0", "x: i32,"],
    library: ["list.0", "new"],
  });
});
