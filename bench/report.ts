/** Results as Markdown tables. */

import { geometricMean } from "./measure.ts";
import type { ProgramResult } from "./suites.ts";

export const milliseconds = (value: number): string => `${Math.round(value).toLocaleString("en-US")} ms`;
export const ratio = (value: number): string => value.toFixed(value < 0.2 ? 3 : 2);

export function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** Run time against the first contender's. */
export function relativeTimes({ runMilliseconds }: ProgramResult): number[] {
  return runMilliseconds.map((time) => time / runMilliseconds[0]);
}

export function suiteTable(heading: string, names: readonly string[], results: readonly ProgramResult[]): string {
  const across = (
    values: (result: ProgramResult) => readonly number[],
    summary: (column: number[]) => number,
  ): number[] => names.map((_, at) => summary(results.map((result) => values(result)[at])));
  const largest = (column: number[]): number => Math.max(...column);
  const bytes = (value: number): string => Math.round(value).toLocaleString("en-US");
  const times = results.map((result) => [
    result.name,
    milliseconds(result.runMilliseconds[0]),
    ...relativeTimes(result).slice(1).map(ratio),
  ]);
  return table(
    [heading, ...names],
    [
      ...times,
      ["**Run time, geometric mean**", ...across(relativeTimes, geometricMean).map(ratio)],
      ["**Run time, worst**", ...across(relativeTimes, largest).map(ratio)],
      [
        "**Build time, geometric mean**",
        ...across((result) => result.buildMilliseconds, geometricMean).map(milliseconds),
      ],
      ["**Bytes, geometric mean**", ...across((result) => result.bytes, geometricMean).map(bytes)],
      ["**Bytes, largest**", ...across((result) => result.bytes, largest).map(bytes)],
    ],
  );
}
