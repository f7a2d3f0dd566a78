// Each program in golden/lower, with the MIR that it is lowered to. `vitest -u` writes the `.mir` files.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../src/host/root.ts";
import { printModule } from "../../src/mir/print.ts";
import { compile } from "../support/compile.ts";

const FOLDER = join(ROOT, "golden/lower");

test.each(readdirSync(FOLDER).filter((file) => file.endsWith(".0")))("%s", async (file) => {
  const module = compile(readFileSync(join(FOLDER, file), "latin1"));
  await expect(printModule(module)).toMatchFileSnapshot(join(FOLDER, file.replace(/\.0$/, ".mir")));
});
