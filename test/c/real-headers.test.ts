// Installed headers, with clang as the judge of every signature and every constant that the reader gives.
import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { TextFile } from "../../src/diagnostics/source.ts";
import { Headers } from "../../src/driver/c/headers.ts";
import { HOST } from "../../src/driver/targets.ts";
import { diskFileSystem } from "../../src/project/file-system.ts";
import { execute, hasTool } from "../support/cli.ts";

/** With a function that each must offer. */
const HEADERS = [
  ["sqlite3.h", "sqlite3_prepare_v2"],
  ["zlib.h", "deflateInit2_"],
  ["stdlib.h", "strtod"],
  ["stdio.h", "fwrite"],
  ["math.h", "lroundf"],
  ["unistd.h", "lseek"],
];

function llvmType(value): string {
  if (value === null) return "void";
  if (value.kind === "pointer") return "ptr";
  const wide = { f32: "float", f64: "double", i32: "i32", u32: "i32" }[value.name];
  if (wide !== undefined || /64|size/.test(value.name)) return wide ?? "i64";
  return `${value.signExtends ? "signext" : "zeroext"} ${value.name === "Bool" ? "i1" : `i${value.name.slice(1)}`}`;
}

/** Keeps the type and its extension, in the order of `llvmType`. */
function bare(text: string): string {
  const type = /\b(ptr|void|float|double|i\d+)\b/.exec(text)?.[1] ?? text;
  return [/signext|zeroext/.exec(text)?.[0], type].filter(Boolean).join(" ");
}

function clang(source: string, ...flags: string[]) {
  // Without `__GNUC__` a header takes the branches that the reader takes.
  const args = ["-fgnuc-version=0", "-std=gnu17", "-w", "-fno-builtin", "-ferror-limit=0", ...flags, "-xc", "-"];
  const { stdout, stderr } = execute("clang-19", args, { input: source });
  expect(stderr.match(/error: .*/g)).toBeNull();
  return stdout;
}

describe.skipIf(!hasTool("clang-19") || HOST.name !== "linux-x64")("beside clang", () => {
  test.for(HEADERS)("%s", ([name, offered], { skip }) => {
    const path = `/usr/include/${name}`;
    if (!existsSync(path)) skip();
    const { contents } = new Headers({ package: null, dependencies: [] }, HOST, diskFileSystem).import(
      path,
      new TextFile("main.0", ""),
    );
    const entities = [...new Set(contents.names())].map((each) => [each, contents.lookup(each)]);
    const functions = entities.filter(([, entity]) => entity?.kind === "function" && entity.isActive);
    const constants = entities.filter(([each, entity]) => entity?.kind === "constant" && each[0] !== "_");
    expect(functions.map(([each]) => each)).toContain(offered);

    const assertions = constants.map(([each, { type, value }]) => {
      const bytes = type === "Bool" ? 1 : type.endsWith("size") ? 8 : Number(type.slice(1)) / 8;
      const sign = type === "usize" ? "1" : `((__typeof__(${each}))-1 < 0) == ${Number(type[0] === "i")}`;
      const bits = BigInt.asUintN(64, value);
      return `_Static_assert((unsigned long)(${each}) == ${bits}ul && sizeof(${each}) == ${bytes} && ${sign}, "${each}");`;
    });
    const uses = `void *used[] = {${functions.map(([each]) => each).join(", ")}};`;
    const text = clang(
      [`#include "${path}"`, "#include <stddef.h>", ...assertions, uses].join("\n"),
      "-S",
      "-emit-llvm",
      "-o",
      "-",
    );
    const declared = [...text.matchAll(/^(?:declare|define) (.*?) @(\w+)\((.*)\)/gm)].map(
      ([, result, symbol, params]) => {
        return `${bare(result)} ${symbol}(${params.split(", ").map(bare)})`;
      },
    );
    const ours = functions.map(
      ([, { symbol, params, result }]) => `${llvmType(result)} ${symbol}(${params.map(llvmType)})`,
    );
    expect(ours.filter((signature) => !declared.includes(signature))).toEqual([]);
  });
});
