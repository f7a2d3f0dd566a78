/** The opening fields of the `build` and `size` reports: the program, its target and its profile. */

import type { Plan } from "../driver/plan.ts";
import { DEFAULT_PROFILE, PROFILES, type ProfileEntry } from "../driver/profiles.ts";
import type { Project } from "../project/load.ts";
import type { ProgramFacts } from "./schemas/build.ts";

const BOUNDS = "checked";
const OVERFLOW = "literal-range-checked-runtime-unchecked";

export const NO_GENERATED_C = { generatedCBytes: 0, cBridgeFallback: false } as const;

export function programFacts({ request, choice, profile }: Plan, project: Project): ProgramFacts {
  const requested = request.profile ?? DEFAULT_PROFILE;
  return {
    schemaVersion: 1,
    sourceFile: project.sourceFile,
    graph: project.graphFacts(),
    target: choice.target.name,
    hostTarget: choice.host.name,
    cpu: choice.cpu,
    profile: requested,
    profileSemantics: semanticsOf(profile, requested),
    profileCatalog: PROFILES.map((entry) => semanticsOf(entry, entry.name)),
    profileBudget: { maxHelloArtifactBytes: profile.maxHelloBytes },
    safetyFacts: {
      schemaVersion: 1,
      profile: profile.name,
      profileKey: profile.aliases[0],
      bounds: { policy: BOUNDS, runtimeTraps: true },
      overflow: { policy: OVERFLOW, runtimeArithmetic: "unchecked-machine-wrap" },
    },
    ...NO_GENERATED_C,
  };
}

function semanticsOf({ name, aliases, goal }: ProfileEntry, requested: string): ProgramFacts["profileSemantics"] {
  return {
    requested,
    canonical: name,
    profileKey: aliases[0],
    aliases,
    optimizationGoal: goal,
    boundsPolicy: BOUNDS,
    overflowPolicy: OVERFLOW,
  };
}
