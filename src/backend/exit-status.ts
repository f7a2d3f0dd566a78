/** How a process ended, in the same terms on every host. */

export interface ExitStatus {
  /** Null if a signal ended it. */
  readonly status: number | null;
  readonly signal: NodeJS.Signals | null;
}

/** STATUS_CONTROL_C_EXIT */
export const INTERRUPTED_ON_WINDOWS = 0xc000013a;

/** Windows has no signals: an exception's code becomes the status. No other system has a status above 255. */
const SIGNAL_OF_EXCEPTION: ReadonlyMap<number | null, NodeJS.Signals> = new Map([
  [0xc000001d, "SIGILL"], // STATUS_ILLEGAL_INSTRUCTION
  [0xc0000005, "SIGSEGV"], // STATUS_ACCESS_VIOLATION
  [0xc00000fd, "SIGSEGV"], // STATUS_STACK_OVERFLOW
  [INTERRUPTED_ON_WINDOWS, "SIGINT"],
]);

export function normalizeExitStatus({ status, signal }: ExitStatus): ExitStatus {
  const raised = SIGNAL_OF_EXCEPTION.get(status);
  return raised === undefined ? { status, signal } : { status: null, signal: raised };
}
