/** Has the type checker hold each implementation of `#host` to the interface. */
import type { HostModule } from "./api.ts";

type Conforming<Module extends HostModule> = Module;

export type Implementations = [Conforming<typeof import("./node.ts")>, Conforming<typeof import("./browser.ts")>];
