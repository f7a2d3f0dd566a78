/** Rewrites `docs/std`. */
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { libraryReference } from "./reference.ts";

const folder = new URL("../../docs/std/", import.meta.url);
const pages = libraryReference();
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
for (const [name, text] of pages) writeFileSync(new URL(name, folder), text);
