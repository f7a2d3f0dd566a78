/** Each limit on nesting fits Node's default stack, but code that is near several at once needs a larger one. */
import { spawnSync } from "node:child_process";

/** Half of what Linux, macOS and Windows give Node's main thread. */
const FLAG = "--stack-size=4000";

/** Runs the whole command again, and gives its status, or null if this is already that run. */
export function retryWithDeepStack(): number | null {
  if (process.execArgv.includes(FLAG)) return null;
  const args = [...process.execArgv, FLAG, ...process.argv.slice(1)];
  const { status, signal } = spawnSync(process.execPath, args, { stdio: "inherit" });
  if (signal === "SIGINT" || signal === "SIGTERM") process.kill(process.pid, signal);
  return status;
}
