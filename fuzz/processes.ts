/** Runs many short programs from one shell, which starts a process several times faster than Node does. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Outcome } from "../test/support/compile.ts";

/** Enough for an emulator to start. */
const CPU_SECONDS = 20;
const SEPARATOR = /\n@(\d+)\n/;

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/** The commands run in a folder that holds `files`, named by their indexes and `suffix`. */
export function runAll(files: readonly Uint8Array[], commands: readonly (readonly string[])[], suffix = ""): Outcome[] {
  const folder = mkdtempSync(join(tmpdir(), "zero-fuzz-"));
  try {
    for (const [index, bytes] of files.entries())
      writeFileSync(join(folder, `${index}${suffix}`), bytes, { mode: 0o755 });
    const script = [
      // What the shell itself says about a signal is not the program's output.
      `ulimit -c 0; ulimit -S -t ${CPU_SECONDS}; exec 3>&2 2>/dev/null`,
      ...commands.map(
        (words) => `(exec ${words.map(quoted).join(" ")} 2>&3 3>&-); printf '\\n@%d\\n' $?; printf '\\n@0\\n' >&3`,
      ),
    ];
    const { stdout, stderr, error } = spawnSync("sh", ["-c", script.join("\n")], {
      cwd: folder,
      encoding: "latin1",
      maxBuffer: 2 ** 28,
    });
    if (error !== undefined && !stdout) throw error;
    const [out, err] = [stdout.split(SEPARATOR), stderr.split(SEPARATOR)];
    return commands.map((_, index) => ({
      status: Number(out[index * 2 + 1]),
      stdout: out[index * 2],
      stderr: err[index * 2],
    }));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
