/** Flags in, text or JSON out. `main` never throws: whatever goes wrong is a diagnostic and the status 1. */
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { escapeControls } from "../diagnostics/display.ts";
import { diskFileSystem, Failure, messageOf, type Observer, Session, type SessionContext } from "../driver/session.ts";
import { COMMANDS, type Command } from "./commands.ts";
import { printDiagnostics } from "./diagnostics.ts";
import { type Arguments, type Flags, parseArguments } from "./flags.ts";
import { printError, printLines } from "./output.ts";
import { Signals } from "./signals.ts";
import { Timings } from "./timings.ts";
import { Tuning } from "./tuning.ts";

export async function main(args: readonly string[]): Promise<number> {
  let parsed: Arguments | undefined;
  const warnings: Diagnostic[] = [];
  try {
    const [name, ...rest] = args;
    const asksHelp = ["help", "--help", "-h"].includes(name);
    const wanted = asksHelp ? rest[0] : name === "--version" ? "version" : name;
    const command = COMMANDS.find((each) => each.name === wanted);
    if (command === undefined) {
      const authoring = await import("./authoring/main.ts");
      const status = await authoring.main(wanted, asksHelp ? ["--help"] : rest, inSession);
      if (status !== null) return status;
      const { unknownCommand, usage } = await import("./usage.ts");
      if (wanted !== undefined && !(asksHelp && ["help", "--help", "-h"].includes(wanted))) {
        printError(unknownCommand(wanted, [...COMMANDS, ...authoring.AUTHORING_COMMANDS]));
      }
      printLines(usage(COMMANDS, authoring.AUTHORING_COMMANDS));
      return asksHelp ? 0 : 1;
    }
    if (asksHelp) return await showUsage(command, 0);
    parsed = parseArguments(rest, command.operand?.includes("-- ") ?? false);
    if (parsed.flags.help) return await showUsage(command, 0);
    const needsOperand =
      /^[^[]/.test(command.operand ?? "") && !(name === "fmt" && (parsed.flags.check || parsed.flags.write));
    if (parsed.operand === undefined && needsOperand) return await showUsage(command, 1);
    if (parsed.flags.watch && command.flags.includes("watch")) return await performRepeatedly(command, parsed);
    return await perform(command, parsed, warnings);
  } catch (error) {
    const { handleFailure } = await import("./failures.ts");
    return await handleFailure(error, parsed?.operand ?? ".", parsed?.flags.json, warnings);
  }
}

async function showUsage(command: Command, status: number): Promise<number> {
  printLines((await import("./usage.ts")).commandUsage(command));
  return status;
}

async function performRepeatedly(command: Command, parsed: Arguments): Promise<number> {
  const { watch } = await import("./watch/watch.ts");
  const { handleFailure } = await import("./failures.ts");
  return watch((context) => {
    const warnings: Diagnostic[] = [];
    return perform(command, parsed, warnings, context).catch((error) => {
      if (error === context.cancellation?.reason) throw error;
      return handleFailure(error, parsed.operand ?? ".", parsed.flags.json, warnings);
    });
  });
}

function perform(
  command: Command,
  parsed: Arguments,
  warnings: Diagnostic[],
  context?: SessionContext,
): Promise<number> {
  const { flags, operand } = parsed;
  const { target, backend, emit, profile, cpu, cc } = flags;
  const request = {
    input: operand ?? ".",
    target,
    backend,
    emit,
    profile,
    cpu,
    cc,
    legacyBackend: flags["legacy-backend"],
  };
  const work = async (session: Session): Promise<number> => {
    const { run } = await command.load();
    return await Promise.race([run({ ...parsed, request, session }), strayError()]);
  };
  return inSession(flags, warnings, work, context);
}

/** Adds to `warnings` those that it leaves to a JSON report. */
async function inSession(
  flags: Flags,
  warnings: Diagnostic[],
  work: (session: Session) => Promise<number>,
  context?: SessionContext,
): Promise<number> {
  const timings = flags.timings && new Timings();
  const tuning = new Tuning();
  const session = new Session({
    fileSystem: tuning.watch(diskFileSystem),
    interrupts: new Signals(),
    ...context,
    observer: { ...observe(flags, timings, warnings), startPhase: () => tuning.tune() },
    deniesWarnings: flags["deny-warnings"],
  });
  try {
    return await work(session);
  } finally {
    session.close();
    tuning.undo();
    timings?.print();
  }
}

let onStrayError: ((error: Error) => void) | undefined;

/** Rejects with an error that no caller can catch, such as one from a timer that an installed backend has set. */
function strayError(): Promise<never> {
  return new Promise((_, reject) => {
    if (onStrayError === undefined) process.on("uncaughtException", (error) => onStrayError?.(error));
    onStrayError = (error) => {
      const message = `uncaught error: ${messageOf(error)}`;
      const help = "this is a fault in an installed backend or in the compiler (ZERO_DEBUG=1 shows where)";
      reject(new Failure([{ code: "CGEN004", message, range: null, help }], error));
    };
  });
}

function observe(flags: Flags, timings: Timings | undefined, warnings: Diagnostic[]): Observer {
  const after = flags["print-mir"];
  return {
    note: (text) => printError(`note: ${escapeControls(text)}\n`),
    warn(found) {
      if (flags.json) for (const warning of found) warnings.push(warning);
      else printDiagnostics(found, "", false);
    },
    mir: after === undefined ? undefined : { after, print: printError },
    time: timings?.add.bind(timings),
  };
}
