/** The page's side of the compiler's worker. */
import type { CompilerService, WorkerRequest, WorkerResponse } from "./protocol.ts";

/** If the worker cannot start, `onFailure` is called, and no call is ever answered. */
export function startCompiler(onFailure: () => void): CompilerService {
  const worker = new Worker(new URL("compiler-worker.js", import.meta.url), { type: "module" });
  const waiting = new Map<number, (result: never) => void>();
  let calls = 0;
  worker.onerror = onFailure;
  worker.onmessage = ({ data: { id, result } }: MessageEvent<WorkerResponse>) => {
    waiting.get(id)?.(result as never);
    waiting.delete(id);
  };
  const remote =
    (method: keyof CompilerService) =>
    (...args: unknown[]): Promise<never> =>
      new Promise((resolve) => {
        waiting.set(++calls, resolve);
        worker.postMessage({ id: calls, method, args } satisfies WorkerRequest);
      });
  return { check: remote("check"), build: remote("build"), list: remote("list") };
}

/**
 * Gives a function that asks for `work`. One runs at a time, so a slow compile builds up no queue: a request during it
 * makes it stale, and it runs once more.
 */
export function latestOnly(work: (isStale: () => boolean) => Promise<void>): () => void {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isWanted) {
        isWanted = false;
        await work(() => isWanted);
      }
    } finally {
      isRunning = false;
    }
  };
}
