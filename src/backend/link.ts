/** Compiles a backend's runtime units and links them with its output, through a C compiler and the cache. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Context, Emission, Link, RuntimeUnit } from "./types.ts";
import type { Workshop } from "./workshop.ts";

/** All files have fixed names in a fresh folder, so nothing that a user named reaches the compiler's arguments. */
export function link(
  emission: Emission,
  { suffix, flags }: Link,
  compiler: string,
  context: Context,
  workshop: Workshop,
): Promise<Uint8Array> {
  const units = emission.runtimeUnits ?? [];
  const input = `program${suffix}`;
  const args = [input, ...units.map(({ stem }) => `${stem}.o`), ...(flags?.(context) ?? []), "-o", "linked"];
  const key = [
    context.identity(),
    workshop.stamp(compiler),
    args,
    units,
    Buffer.from(emission.contents).toString("hex"),
  ];
  return workshop.cached(key, async () => {
    const cwd = await workshop.folder();
    writeFileSync(join(cwd, input), emission.contents);
    for (const unit of units) writeFileSync(join(cwd, `${unit.stem}.o`), await compile(unit, compiler, workshop));
    await workshop.run(compiler, args, { cwd });
    return readFileSync(join(cwd, "linked"));
  });
}

/** A unit does not depend on the program, so all programs share its entry. */
function compile(unit: RuntimeUnit, compiler: string, workshop: Workshop): Promise<Uint8Array> {
  return workshop.cached([workshop.stamp(compiler), unit], async () => {
    const cwd = await workshop.folder();
    writeFileSync(join(cwd, `${unit.stem}.c`), unit.source);
    await workshop.run(compiler, [...(unit.flags ?? ["-O2"]), "-c", `${unit.stem}.c`, "-o", "unit.o"], { cwd });
    return readFileSync(join(cwd, "unit.o"));
  });
}
