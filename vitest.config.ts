import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts", "backends/*/test/**/*.test.ts"],
    // Loading the compiler once per worker, not once per file, halves the run.
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
