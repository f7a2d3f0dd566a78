// `--watch`. Each step waits for the line that ends a round, and never for a time.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { BIN, folderWith, HELLO, zero } from "../support/cli.ts";

const manifest = (name: string) =>
  `[package]\nname = "${name}"\nversion = "1.0.0"\n\n[targets.cli]\nkind = "exe"\nmain = "src/main.0"\n`;

/** Prints its word, and never ends. */
const endless = (word: string) => `pub fn main(world: World) -> Void raises {
    check world.out.write("${word}\\n")
    var buffer: [8]u8 = [0; 8]
    while true {
        let count: usize = world.in.read(buffer)
    }
}
`;

function watching(args: string[], files: Record<string, string>) {
  const cwd = folderWith(files);
  const temporary = folderWith();
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env: { TMPDIR: temporary }, detached: true });
  const pid = child.pid as number;
  // The streams close only when the program has gone too.
  const closed = once(child, "close");
  let hasEnded = false;
  void closed.then(() => (hasEnded = true));
  onTestFinished(() => void (hasEnded || process.kill(-pid, "SIGKILL")));
  const seen = { stdout: "", stderr: "" };

  for (const name of ["stdout", "stderr"] as const) child[name].on("data", (chunk) => (seen[name] += chunk));
  /** Takes the stream's text up to the first match. */
  async function until(pattern: RegExp, name: keyof typeof seen = "stderr"): Promise<string> {
    for (;;) {
      const match = pattern.exec(seen[name]);
      if (match !== null) {
        const taken = seen[name].slice(0, match.index + match[0].length);
        seen[name] = seen[name].slice(taken.length);
        return taken;
      }
      expect(hasEnded, seen.stderr).toBe(false);
      await Promise.race([once(child[name], "data"), closed]);
    }
  }

  /** As editors do, by renaming. */
  function save(path: string, text: string): void {
    writeFileSync(join(cwd, `${path}~`), text);
    renameSync(join(cwd, `${path}~`), join(cwd, path));
  }
  return { cwd, temporary, pid, closed, until, save };
}

test("check follows edits, new and deleted files, the manifest and dependencies", async () => {
  const { cwd, until, save, pid, closed } = watching(["check", "--watch"], {
    "zero.toml": manifest("app"),
    "src/main.0": HELLO,
    "lib/zero.toml": manifest("lib"),
    "lib/src/main.0": "pub const ONE: i32 = 1\n",
  });
  const passes = () => until(/watch: status 0 .*\n/);
  const fails = (text: string) => until(new RegExp(`${text}[^]*?watch: status 1 .*\n`));
  await passes();
  save("src/main.0", `use deep.part\n${HELLO}`);
  expect(await fails("no module 'deep.part'")).toContain("watch: 'src/main.0' has changed");
  mkdirSync(join(cwd, "src/deep"));
  save("src/deep/part.0", "use lib\nconst TWO: i32 = ONE + 1\n");
  await fails("no module 'lib'");
  save("zero.toml", "[package");
  await fails("zero.toml");
  save("zero.toml", `${manifest("app")}\n[dependencies]\nlib = { path = "lib" }\n`);
  await passes();
  writeFileSync(join(cwd, "lib/src/main.0"), "pub const ONE: i32 = true\n");
  await fails("TYP002");
  rmSync(join(cwd, "src/deep"), { recursive: true });
  await fails("no module 'deep.part'");
  process.kill(pid, "SIGINT");
  expect(await closed).toEqual([null, "SIGINT"]);
});

test("a file that is missing at first, and then a link, is followed", async () => {
  const { cwd, until, save } = watching(["build", "--watch", "main.0"], { "elsewhere/real.0": HELLO });
  await until(/no file or folder[\s\S]*status 1/);
  symlinkSync("elsewhere/real.0", join(cwd, "main.0"));
  await until(/status 0/);
  save("elsewhere/real.0", "fn (");
  await until(/PAR100/);
});

test.each([
  ["Ctrl-C", "SIGINT", -1],
  ["a signal to the command alone", "SIGTERM", 1],
] as const)("run replaces a program that is still running, and %s ends both", async (_, signal, sign) => {
  const { until, save, pid, closed, temporary } = watching(["run", "--watch", "main.0"], { "main.0": endless("one") });
  await until(/one\n/, "stdout");
  save("main.0", endless("two"));
  expect(await until(/has changed\n/)).toBe("watch: stopped the program\nwatch: 'main.0' has changed\n");
  await until(/two\n/, "stdout");
  process.kill(sign * pid, signal);
  expect(await closed).toEqual([null, signal]);
  expect(readdirSync(temporary)).toEqual([]);
});

test("test gives up a test that hangs, and is not set off by the files that tests write", async () => {
  const tests = (rest: string) =>
    `test "writes" {\n    let wrote: usize = std.fs.write("made.txt", "x")\n}\ntest "other" {\n    ${rest}\n}\n`;
  const { until, save } = watching(["test", "--watch"], {
    "zero.toml": manifest("app"),
    "made.txt": "",
    "src/main.0": tests("expect 1 == 2"),
  });
  await until(/1 of 2 test\(s\) failed[\s\S]*status 1 .*\n/);
  save("src/main.0", tests("while true {\n    }"));
  expect(await until(/has changed\n/)).toBe("watch: 'src/main.0' has changed\n");
  save("src/main.0", tests("expect true"));
  await until(/2 test\(s\) ok/, "stdout");
});

test("a mistake that no file can mend ends the command", () => {
  const { status, stderr } = zero(["check", "--watch", "--target", "nowhere"], { cwd: folderWith() });
  expect([status, stderr]).toEqual([1, expect.stringContaining("nowhere")]);
});
