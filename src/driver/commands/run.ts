/** `zero run`: builds an executable and starts it on the command's own streams. */
import { type SpawnOptions, spawn } from "node:child_process";
import { constants } from "node:os";
import { resolve } from "node:path";
import { nativeLauncher } from "../../backend/define.ts";
import { callBackend } from "../../backend/emit.ts";
import { type ExitStatus, normalizeExitStatus } from "../../backend/exit-status.ts";
import { fail, reasonOf } from "../../backend/failure.ts";
import type { BuildChoice } from "../../backend/readiness.ts";
import { compile } from "../compile.ts";
import type { Plan } from "../plan.ts";
import type { Session } from "../session.ts";
import { write } from "./build.ts";

export interface ProcessResult extends ExitStatus {
  /** Empty unless it was captured. */
  readonly stderr: string;
}

/** How long a program that is cancelled may ignore SIGTERM. */
const GRACE_MS = 2000;

/** The program's exit status, or 128 plus its signal. Without `out` the executable is temporary. */
export async function run(
  plan: Plan,
  out: string | undefined,
  args: readonly string[],
  session: Session,
): Promise<number> {
  if (plan.choice.emit === "obj") fail("BLD002", "an object file cannot be run", { help: "drop '--emit obj'" });
  const launcher = requireLauncher(plan.choice);
  const built = await compile(plan, session, true);
  const { path } = write(built, out, session, out === undefined ? await session.services.folder() : undefined);
  const options = { stdio: "inherit", env: session.environment.variables, signal: session.cancellation } as const;
  const { status, signal } = await start([...launcher, resolve(path), ...args], options, (kill) =>
    session.services.interrupts.divert(kill),
  );
  // A shell goes on with its loop after Ctrl-C unless the command itself ends by that signal.
  if (signal === "SIGINT") session.services.interrupts.raise(signal);
  // A trap has said its own line, and a reader that has gone is no fault.
  else if (signal !== null && signal !== "SIGILL" && signal !== "SIGPIPE")
    session.note([`the program ${describeSignal(signal)}`]);
  return signal === null ? (status ?? 1) : 128 + constants.signals[signal];
}

export function describeSignal(signal: NodeJS.Signals): string {
  // On macOS a stack's guard page may give SIGBUS.
  const isFault = signal === "SIGSEGV" || signal === "SIGBUS";
  const cause = ", most likely in a stack overflow: look for a recursion that is too deep or has large variables";
  return `was killed by ${signal}${isFault ? cause : ""}`;
}

/** The words that go before an executable's path to start it on this machine. */
export function requireLauncher(choice: BuildChoice): readonly string[] {
  const { backend, target, host } = choice;
  const launcher = callBackend(choice, "in 'launcher'", () => (backend?.launcher ?? nativeLauncher)(target, host));
  if (launcher) return launcher;
  const help = "use 'zero build', and run the artifact on that target";
  return fail("BLD002", `this ${host.name} machine cannot start a program for ${target.name}`, { help });
}

/**
 * Runs a command to its end. `attach` connects it to our own signals, and returns what disconnects it. One that the
 * options' `signal` cancels is also waited for, as its successor may need its port or its files.
 */
export function start(
  [command, ...args]: readonly string[],
  { signal: cancellation, ...options }: SpawnOptions,
  attach: (kill: (signal: NodeJS.Signals) => void) => () => void,
): Promise<ProcessResult> {
  cancellation?.throwIfAborted();
  // Windows can only end a process, and Node refuses most signals there.
  const detach = attach((signal) =>
    child.kill(process.platform === "win32" && signal !== "SIGINT" ? "SIGTERM" : signal),
  );
  const child = spawn(command, args, options);
  const cancel = (): void => {
    child.kill();
    setTimeout(() => child.kill("SIGKILL"), GRACE_MS).unref();
  };
  cancellation?.addEventListener("abort", cancel);
  const chunks: Buffer[] = [];
  child.stderr?.on("data", (chunk: Buffer) => chunks.push(chunk));
  return new Promise<ProcessResult>((done, failed) => {
    child.on("error", failed);
    child.on("close", (status, signal) =>
      done({ ...normalizeExitStatus({ status, signal }), stderr: Buffer.concat(chunks).toString() }),
    );
  })
    .catch((error) => fail("BLD002", `cannot start '${command}': ${reasonOf(error)}`))
    .finally(() => {
      detach();
      cancellation?.removeEventListener("abort", cancel);
      cancellation?.throwIfAborted();
    });
}
