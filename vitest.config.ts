import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { SkipReporter } from "./test/support/skips.ts";

const source = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  resolve: {
    // The packages in backends/ import the compiler by name.
    alias: {
      "zero-compiler/backend/testing": source("src/testing/index.ts"),
      "zero-compiler/backend": source("src/backend/index.ts"),
    },
  },
  test: {
    include: ["test/**/*.test.ts", "backends/*/test/**/*.test.ts"],
    // Loading the compiler once per worker, not once per file, halves the run.
    isolate: false,
    // The default leaves a core idle, which is half of a small machine.
    maxWorkers: Math.min(availableParallelism(), 8),
    // What clang makes for the tests stays out of the user's own cache.
    env: { ZERO_CACHE_DIR: source(".zero/cache") },
    reporters: ["default", new SkipReporter()],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
