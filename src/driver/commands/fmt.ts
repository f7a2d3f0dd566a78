/** `zero fmt`: the canonical layout of a source file, or of the files of a package. */
import { Failure, fail } from "../../backend/failure.ts";
import type { Diagnostic } from "../../diagnostics/diagnostic.ts";
import { readSourceFiles } from "../../project/listing.ts";
import { formatSource } from "../../syntax/format/format.ts";
import { replaceFiles } from "../output/replace-files.ts";
import type { Session } from "../session.ts";

export interface Formatted {
  readonly path: string;
  readonly bytes: Uint8Array;
  readonly differs: boolean;
}

/** Of a package, `print` takes the entry file and the others every file. A syntax error in one leaves all unwritten. */
export function format(input: string, mode: "print" | "check" | "write", session: Session): Formatted[] {
  const diagnostics: Diagnostic[] = [];
  const found = readSourceFiles(input, mode !== "print", session.fileSystem, diagnostics);
  const files = (found?.sources ?? []).map((file): Formatted => {
    const text = formatSource(file, diagnostics);
    return { path: file.path, bytes: Buffer.from(text ?? "", "latin1"), differs: text !== file.text };
  });
  const changes = mode === "write" ? files.filter(({ differs }) => differs) : [];
  const store = changes.length > 0 ? found?.storeState() : null;
  if (diagnostics.length > 0) throw new Failure(diagnostics);
  // With both sides changed, the package would no longer build.
  if (store === "conflict") {
    fail("RGP006", "zero.graph has changes that the sources lack", { help: "run 'zero export' first" });
  }
  replaceFiles(changes, "BLD002");
  if (store === "clean") session.note(["zero.graph has the old text until 'zero import'"]);
  return files;
}
