/** The Sizes tab. Every figure is counted in an executable that was just built. */
import { TARGETS } from "../../src/driver/targets.ts";
import { byId, element } from "./dom.ts";
import { problemsText } from "./problems.ts";
import { type CompileJob, type CompilerService, WASM_TARGET } from "./protocol.ts";

export function bytesText(count: number): string {
  return `${count.toLocaleString("en")} bytes`;
}

function table(caption: string, rows: readonly (readonly [name: string, value: HTMLElement])[]): HTMLElement {
  const made = element("table", "", element("caption", "", caption));
  for (const [name, value] of rows) made.append(element("tr", "", element("th", "", name), value));
  return made;
}

/** The targets are built one by one, so that a check or a run can come between them. */
export async function showSizes(compiler: CompilerService, job: CompileJob, isStale: () => boolean): Promise<void> {
  const panel = byId("sizes-panel");
  const chosen = await compiler.build(job);
  if (isStale()) return;
  if ("problems" in chosen) return panel.replaceChildren(element("pre", "error", problemsText(chosen.problems)));
  const files = [...TARGETS.map(({ name }) => name), WASM_TARGET].map(
    (name) => [name, element("td", "", "…")] as const,
  );
  const functions = (chosen.value.functions ?? [])
    .toSorted((left, right) => right.bytes - left.bytes)
    .map(({ name, bytes }) => [name, element("td", "", bytesText(bytes))] as const);
  panel.replaceChildren(table(`Executables under ${job.profile}`, files), table(`Code for ${job.target}`, functions));
  panel.ariaBusy = "false";
  for (const [target, cell] of files) {
    const built = target === job.target ? chosen : await compiler.build({ ...job, target });
    if (isStale()) return;
    cell.textContent = "value" in built ? bytesText(built.value.bytes.length) : built.problems[0].message;
  }
}
