// A reporter that ends a run by saying what was skipped, so that a missing tool is not mistaken for a pass.

import { spawnSync } from "node:child_process";
import { relative } from "node:path";
import type { Reporter, TestModule, TestSuite, Vitest } from "vitest/node";
import { missingEmulators } from "./targets.ts";

/** The independent judges that .ci/run installs. */
const TOOLS = ["chromium", "clang", "clang-19", "cc", "gdb", "lldb-19", "nvim", "readelf", "strace", "wasm-validate"];

/** A suite that is skipped as a whole gets one line. */
function skippedIn({ children }: TestModule | TestSuite): string[] {
  return [...children].flatMap((child) => {
    if (child.type === "test") return child.result().state === "skipped" ? [child.fullName] : [];
    const tests = [...child.children.allTests()];
    const isWhole = tests.length > 0 && tests.every((test) => test.result().state === "skipped");
    return isWhole ? [`${child.fullName} (${tests.length})`] : skippedIn(child);
  });
}

export class SkipReporter implements Reporter {
  private vitest!: Vitest;

  onInit(vitest: Vitest): void {
    this.vitest = vitest;
  }

  onTestRunEnd(modules: readonly TestModule[]): void {
    const { config, logger } = this.vitest;
    const lines = modules.flatMap((module) =>
      skippedIn(module).map((name) => `  ${relative(config.root, module.moduleId)}: ${name}`),
    );
    if (lines.length === 0 || config.testNamePattern !== undefined) return;
    const missing = TOOLS.filter((tool) => spawnSync(tool, ["--version"], { stdio: "ignore" }).error !== undefined);
    const advice = missing.length === 0 ? [] : [`Not installed: ${missing.join(", ")}.`];
    logger.log(["Skipped:", ...lines.sort(), ...advice, ...missingEmulators(), ""].join("\n"));
  }
}
