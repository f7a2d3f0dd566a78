/** Reads the function prototypes of a C header. There is no preprocessor: directives are skipped. */
import type { SourceRange } from "../../diagnostics/source.ts";
import type * as ast from "../../syntax/ast.ts";

/** The C types that Zero can pass, by the Zero type of each. */
const C_TYPES: Readonly<Record<string, readonly string[]>> = {
  Void: ["void"],
  Bool: ["bool", "_Bool"],
  u8: ["uint8_t", "unsigned char"],
  u16: ["uint16_t", "unsigned short", "unsigned short int"],
  u32: ["uint32_t", "unsigned", "unsigned int"],
  u64: ["uint64_t", "unsigned long long", "unsigned long long int"],
  usize: ["size_t", "uintptr_t"],
  i32: ["int32_t", "int", "signed", "signed int"],
  i64: ["int64_t", "long long", "long long int"],
};

const COMMENT = /\/\*[\s\S]*?(?:\*\/|$)|\/\/.*/g;
const SKIPPED = new RegExp(String.raw`${COMMENT.source}|#(?:\\\r?\n|.)*`, "g");
const QUALIFIERS: ReadonlySet<string> = new Set(["const", "volatile", "extern"]);
const TYPE_WORDS: ReadonlySet<string> = new Set(["char", "short", "int", "long", "float", "double", "*"]);

/** Describes the first thing in the header that cannot be imported, if there is one. */
export function findUnsupported(header: string): string | null {
  const macro = /^[ \t]*#[ \t]*define[ \t]+(\w+)\(/m.exec(header.replace(COMMENT, " "));
  if (macro !== null) return `the function-like macro '${macro[1]}'`;
  return header.replace(SKIPPED, " ").includes("...") ? "a function with a variable number of arguments" : null;
}

/** Each function as Zero would declare it at `at`, or null if one of its types has no equal in Zero. */
export function readPrototypes(header: string, at: SourceRange): Map<string, ast.FunctionDecl | null> {
  const types = new Map(Object.entries(C_TYPES).flatMap(([zero, names]) => names.map((name) => [name, zero] as const)));
  const prototypes = new Map<string, ast.FunctionDecl | null>();
  for (const declaration of header.replace(SKIPPED, " ").split(/[;{}]/)) {
    const words = (declaration.match(/\w+|\S/g) ?? []).filter((word) => !QUALIFIERS.has(word));
    const open = words.indexOf("(");
    if (words[0] === "typedef") {
      const type = types.get(words.slice(1, -1).join(" "));
      if (type !== undefined) types.set(words[words.length - 1], type);
    } else if (open >= 2 && words.at(-1) === ")") {
      const list = words.slice(open + 1, -1).join(" ");
      const params = list === "" || list === "void" ? [] : list.split(" , ").map((param) => paramType(param, types));
      const result = types.get(words.slice(0, open - 1).join(" "));
      const known = params.filter((type) => type !== undefined);
      const usable = result !== undefined && known.length === params.length;
      prototypes.set(words[open - 1], usable ? declarationOf(words[open - 1], known, result, at) : null);
    }
  }
  return prototypes;
}

/** A parameter may or may not have a name. */
function paramType(param: string, types: ReadonlyMap<string, string>): string | undefined {
  const space = param.lastIndexOf(" ");
  return types.get(param) ?? (TYPE_WORDS.has(param.slice(space + 1)) ? undefined : types.get(param.slice(0, space)));
}

function declarationOf(name: string, params: readonly string[], result: string, at: SourceRange): ast.FunctionDecl {
  const range = { file: at.file, start: at.start, end: at.end };
  const type = (spelling: string): ast.TypeExpr => ({ ...range, kind: "namedType", name: spelling, args: null });
  return {
    ...range,
    kind: "function",
    name: { ...range, text: name },
    isPublic: true,
    isExportC: false,
    generics: [],
    params: params.map((param, index) => ({ name: { ...range, text: `argument${index + 1}` }, type: type(param) })),
    result: type(result),
    raises: null,
    body: null,
  };
}
