/** Changes to source. Most keep the syntax valid, so that they reach the checker and the phases after it. */
import type { Diagnostic } from "../../src/diagnostics/diagnostic.ts";
import { TextFile } from "../../src/diagnostics/source.ts";
import { tokenize } from "../../src/syntax/lexer.ts";
import { nodesOf, type SyntaxNode } from "../../src/syntax/nodes.ts";
import { parseModule } from "../../src/syntax/parser.ts";
import { KEYWORDS, precedenceOf } from "../../src/syntax/tokens.ts";
import type { Random } from "../random.ts";
import { mutateBytes, mutateLines, replaced } from "./bytes.ts";

const words = (text: string): string[] => text.split(" ");
const pieces = (text: string): string[] => text.trim().split(/\s*¦\s*/);

export const NUMBERS = words(
  "0 1 2 7 8 31 32 63 64 127 128 255 256 65535 65536 131072 2147483647 2147483648 4294967295 4294967296 " +
    "1099511627776 9223372036854775807 9223372036854775808 18446744073709551615 18446744073709551616 " +
    "0_u8 1_i64 1_usize 0.0 1.5 1.0e308 4.9e-324 1.0e999 0x 1_",
);
export const TYPES = words(
  "i8 i16 i32 i64 u8 u16 u32 u64 isize usize f32 f64 Bool char Void String World Self T Type File ByteBuf Vec Alloc " +
    "Maybe Span<u8> MutSpan<u8> [0]u8 WorldStream FixedBufAlloc",
);
export const NAMES = words(
  "main drop self std world target value has len out in write _ err constructor __proto__ toString",
);
export const OPERATORS = words("+ - * / % +% +| & | ^ << >> == != < <= > >= && ||");

/** In a template, `@` stands for the text that is replaced, and `#` for another of its sort. */
const TEMPLATES = {
  type: pieces(
    "Maybe<@> ¦ Span<@> ¦ MutSpan<@> ¦ ref<@> ¦ mutref<@> ¦ owned<@> ¦ const @ ¦ [2]@ ¦ [0]@ ¦ @<#> ¦ [1099511627776]@",
  ),
  expression: pieces(`
    (-@) ¦ (!@) ¦ (~@) ¦ (&@) ¦ (&mut @) ¦ (check @) ¦ (meta @) ¦ (rescue @ err #) ¦ (@)[#] ¦ (@)[#..] ¦ (@)[..] ¦ (@).value ¦
    (@).has ¦ [@, #][1] ¦ [@; 3][2] ¦ [@; 0] ¦ (@ + @) ¦ (@ / #) ¦ (@ % @) ¦ (@ == #) ¦ (@ && #) ¦ (@ as u8) ¦ (@ as f32 as i64) ¦
    (@)(#) ¦ std.mem.len(@) ¦ null ¦ [] ¦ "" ¦ true ¦ 'a'`),
  statement: pieces(`
    if true { @ } ¦ if false { @ } else { # } ¦ while true { @ } ¦ while false { @ } ¦ for round in 0..2 { @ } ¦
    match 1 { 0 { # } _ { @ } } ¦ defer @ ¦ @\n@ ¦ @\n# ¦ return\n@ ¦ @\nbreak ¦ @\ncontinue ¦ @\nraise Failed ¦ if true {}`),
  declaration: pieces("@\n@ ¦ @\n# ¦ pub @ ¦ export c @ ¦ packed @ ¦ extern @ ¦ // gone"),
};

type Sort = keyof typeof TEMPLATES;

const STATEMENTS = words("let assign if while for match return raise break continue expr defer checkStmt expect");

function sortOf(node: SyntaxNode): Sort {
  if (node.kind.endsWith("Type")) return "type";
  if (STATEMENTS.includes(node.kind)) return "statement";
  return "isPublic" in node || node.kind === "use" || node.kind === "test" ? "declaration" : "expression";
}

export function parses(text: string): boolean {
  const errors: Diagnostic[] = [];
  parseModule(new TextFile("", text), errors);
  return errors.length === 0;
}

function nodesBySort(text: string, sort: Sort): SyntaxNode[] {
  return [...nodesOf(parseModule(new TextFile("", text), []))].filter((node) => sortOf(node) === sort);
}

function mutateNode(text: string, donor: string, random: Random): string | null {
  const sort = random.pick<Sort>(["type", "expression", "expression", "statement", "statement", "declaration"]);
  const own = nodesBySort(text, sort);
  const node = random.pickOrNull(own);
  const other = random.pickOrNull(random.chance(0.85) ? own : nodesBySort(donor, sort));
  if (node === null || other === null) return null;
  const spell = ({ file, start, end }: SyntaxNode): string => file.text?.slice(start, end) ?? "";
  const template = random.chance(0.4) ? "#" : random.pick(TEMPLATES[sort]);
  return replaced(
    text,
    node,
    template.replace(/[@#]/g, (hole) => spell(hole === "@" ? node : other)),
  );
}

/** Replaces one token, or every token of its spelling, by another of its class. */
function mutateToken(text: string, random: Random): string | null {
  const { kinds, starts, ends, values } = tokenize(new TextFile("", text), []);
  const token = random.below(kinds.length);
  const [kind, spelling] = [kinds[token], values[token]];
  let choices: readonly string[];
  if (kind === "number") choices = NUMBERS;
  else if (precedenceOf(kind) > 0) choices = OPERATORS;
  else if (KEYWORDS.has(kind)) choices = [...KEYWORDS.keys()];
  else if (kind !== "name") return null;
  else if (TYPES.includes(spelling)) choices = TYPES;
  else choices = random.chance(0.2) ? NAMES : values.filter((_, index) => kinds[index] === "name");
  const by = random.pick(choices);
  if (/^\w+$/.test(spelling) && random.chance(0.4)) return text.replace(new RegExp(`\\b${spelling}\\b`, "g"), by);
  return replaced(text, { start: starts[token], end: ends[token] }, by);
}

/** `donor` is another program, to take parts from. */
export function mutateSource(text: string, donor: string, random: Random): string {
  return random.choose(
    [10, () => mutateNode(text, donor, random)],
    [14, () => mutateToken(text, random)],
    [2, () => mutateLines(text, random.pick([text, donor]), random)],
    [2, () => mutateBytes(text, random)],
  );
}
