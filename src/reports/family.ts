/** What reports say about a backend family, whatever the program. */
import { type BuildChoice, DIRECT, type Selection, targetBlocker, toolsNeeded } from "../backend/readiness.ts";
import type { Backend, Environment, Target } from "../backend/types.ts";
import { emitterOf } from "../driver/plan.ts";
import type { LifecycleReport, ToolState } from "./schemas/common.ts";
import type { DirectFacts } from "./schemas/installation.ts";

export function lifecycleOf({ lifecycle }: Backend): LifecycleReport {
  return {
    stability: lifecycle.stability,
    defaultEligible: !lifecycle.explicitOnly,
    releaseEligible: lifecycle.releaseEligible,
    fallbackEligible: false,
    supportedReleaseFamily: DIRECT,
    reason: lifecycle.reason,
  };
}

/** The `direct` family has none: it is the supported path that the others are told apart from. */
export function lifecycleFields({ family, backend }: BuildChoice): { backendLifecycle?: LifecycleReport } {
  return family === DIRECT || backend === null ? {} : { backendLifecycle: lifecycleOf(backend) };
}

export function familyFields(choice: BuildChoice): { backendFamily?: string; backendLifecycle?: LifecycleReport } {
  return choice.family === DIRECT ? {} : { backendFamily: choice.family, ...lifecycleFields(choice) };
}

/** Both mean that nothing ever falls back. */
export function fallbackPolicyOf({ family }: BuildChoice): "none" | "explicit-direct-never-c-bridge" {
  return family === DIRECT ? "explicit-direct-never-c-bridge" : "none";
}

/** Asks the decision table's own questions, so that a report claims only what a build would do. */
export function toolStateOf(selection: Selection, environment: Environment, cc?: string): ToolState {
  if (targetBlocker(selection) !== null) return "unsupported-target";
  return toolsNeeded(selection, environment, cc).every((tool) => tool.available) ? "ready" : "tool-missing";
}

export function directFacts(target: Target): DirectFacts {
  const id = emitterOf(target)?.id;
  return {
    status: id === undefined ? "known-unimplemented" : "native-exe",
    objectSupported: id !== undefined,
    exeSupported: id !== undefined,
    objectEmitter: id ?? "none",
    exeEmitter: id === undefined ? "none" : `${id}-exe`,
    objectFormat: target.objectFormat,
    arch: target.arch,
    abi: target.abi,
    reason:
      id === undefined
        ? `this compiler has no direct emitter for ${target.name}`
        : `${id} writes executables and objects with no external tool`,
    fallback: "removed",
    explicitDirectFallback: "never-c-bridge",
  };
}
