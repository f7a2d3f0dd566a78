/** The six profiles. A profile chooses the passes and what the artifact keeps, never what the program does. */
import type { Profile } from "../backend/types.ts";

export interface ProfileEntry extends Profile {
  /** Every name that selects it. The first is its key in reports. */
  readonly aliases: readonly string[];
  readonly goal: string;
  /** What reports call a direct emitter's optimisation level. */
  readonly levelLabel: string;
  readonly maxHelloBytes: number;
}

export const DEFAULT_PROFILE = "release";

const STRIPPED = { symbols: false, debugInfo: false };

export const PROFILES: readonly ProfileEntry[] = [
  {
    name: "debug",
    aliases: ["debug"],
    optimization: "none",
    symbols: true,
    debugInfo: true,
    goal: "observability",
    levelLabel: "none",
    maxHelloBytes: 65536,
  },
  {
    name: "dev",
    aliases: ["dev"],
    optimization: "quick",
    ...STRIPPED,
    goal: "edit-latency",
    levelLabel: "none",
    maxHelloBytes: 32768,
  },
  {
    name: "release-fast",
    aliases: ["fast", "release-fast"],
    optimization: "speed",
    ...STRIPPED,
    goal: "throughput",
    levelLabel: "speed",
    maxHelloBytes: 24576,
  },
  {
    name: "release-small",
    aliases: ["small", "release-small", "release"],
    optimization: "size",
    ...STRIPPED,
    goal: "small-binary-size",
    levelLabel: "size",
    maxHelloBytes: 12288,
  },
  {
    name: "tiny",
    aliases: ["tiny"],
    optimization: "size-min",
    ...STRIPPED,
    goal: "minimum-binary-size",
    levelLabel: "size-min",
    maxHelloBytes: 10240,
  },
  {
    name: "audit",
    aliases: ["audit"],
    optimization: "size",
    symbols: true,
    debugInfo: false,
    goal: "release-auditability",
    levelLabel: "size-with-audit-metadata",
    maxHelloBytes: 65536,
  },
];

export function findProfile(name: string): ProfileEntry | undefined {
  return PROFILES.find((profile) => profile.aliases.includes(name));
}
