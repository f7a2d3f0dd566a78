/** The runtime calls that belong to a feature. Each feature has a file of its own. */
import type { CallFeature } from "../runtime.ts";
import { folderCalls } from "./folders.ts";
import { processCalls } from "./processes.ts";
import type { Provider, RunContext } from "./provider.ts";
import { socketCalls } from "./sockets.ts";
import { terminalCalls } from "./terminal.ts";
import { workerCalls } from "./workers.ts";

export const PROVIDERS: Readonly<Record<CallFeature, (host: RunContext) => Provider>> = {
  terminal: terminalCalls,
  processes: processCalls,
  sockets: socketCalls,
  workers: workerCalls,
  folders: folderCalls,
};
