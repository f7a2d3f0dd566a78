/** What the compiler reads: a file of `targets/`, and the `zero` key of a backend's `package.json`. */
import type { Target } from "../backend/types.ts";
import {
  array,
  count,
  describes,
  type Infer,
  matching,
  oneOf,
  openObject,
  optional,
  string,
} from "../json-schema/dsl.ts";
import { CAPABILITIES } from "./targets.ts";

const name = matching(/^[A-Za-z0-9][A-Za-z0-9._+-]*$/);

export const capability = oneOf(...CAPABILITIES);

export const target = describes<Target>()(
  openObject({
    name,
    aliases: array(name),
    os: string,
    arch: string,
    abi: string,
    objectFormat: string,
    libc: string,
    exeSuffix: matching(/^[A-Za-z0-9._-]*$/),
    compilerTarget: string,
    triple: string,
    emitter: optional(name),
    capabilities: array(capability),
    hostCapabilities: optional(array(capability)),
  }),
);

export const backendEntry = openObject({
  id: name,
  aliases: optional(array(name)),
  apiVersion: count,
  entry: matching(/./),
  formats: optional(array(name)),
  targets: optional(array(target)),
  defaultTarget: optional(name),
  defaultFormat: optional(name),
});

export const backendManifest = openObject({ backends: array(backendEntry) });

export type BackendEntry = Infer<typeof backendEntry>;
export type BackendManifest = Infer<typeof backendManifest>;
