/** The package's `#host` in a browser, where the page starts the module itself. */
import type * as Node from "./host-node.ts";

/** The build defines it: the text of each `runtime/NAME.mir` by its name. */
declare const RUNTIME_FILES: Readonly<Record<string, string>>;

export const readRuntime: typeof Node.readRuntime = (name) => RUNTIME_FILES[name];
export const launcher: typeof Node.launcher = () => null;
