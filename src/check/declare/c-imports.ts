/** The headers that a program imports, by their aliases, and the symbols that its calls need. */
import type { CFunction, CHeader, CValue } from "../../c/api.ts";
import type * as ast from "../../syntax/ast.ts";
import type { CheckContext } from "../context.ts";

export interface CImport {
  readonly node: ast.CImportDecl;
  /** Null if it was reported. */
  readonly header: ImportedHeader | null;
}

export interface ImportedHeader {
  readonly path: string;
  readonly contents: CHeader;
}

export function importHeader(node: ast.CImportDecl, context: CheckContext): CImport {
  const header = context.options.readHeader(node.header, node.file);
  if (header === null) {
    context.report("CIMP001", node, `the C header '${node.header}' cannot be read`, {
      help: "give its absolute path, or its path from the package's folder or from this file's",
    });
  } else if (header.contents.obstacle !== null) {
    context.report("CIMP002", node, `the C header '${node.header}' ${header.contents.obstacle}`, {
      help: "import a header with plain prototypes, and wrap anything else in a C function of your own",
    });
    return { node, header: null };
  }
  return { node, header };
}

/** Whether two modules give one alias to one header. One that was reported needs no second message. */
export function isSameImport(first: CImport, second: CImport): boolean {
  if (first.node.file === second.node.file) return false;
  return first.header === null || second.header === null || first.header.contents === second.header.contents;
}

/** Whether one call sequence serves both. */
export function haveSameSignature(first: CFunction, second: CFunction): boolean {
  const wordOf = (value: CValue | null): string => {
    if (value?.kind !== "scalar") return value?.kind ?? "void";
    return /^[iu](32|64|size)$/.test(value.name) ? value.name.slice(1).replace("size", "64") : JSON.stringify(value);
  };
  const [left, right] = [first, second].map(({ params, result }) => [...params, result].map(wordOf).join());
  return left === right;
}
