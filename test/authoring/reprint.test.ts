// Random edits with no regard for types. Whatever tree they leave, its reprinted text must parse as that tree, which
// `patchedModules` checks, and edits that delete no body must keep every comment.
import { expect, test } from "vitest";
import { Random } from "../../fuzz/random.ts";
import { replaceInFunction } from "../../src/authoring/patch/declaration-operations.ts";
import { PatchFault } from "../../src/authoring/patch/fault.ts";
import { OPERATIONS } from "../../src/authoring/patch/operations.ts";
import { patchedModules } from "../../src/authoring/patch/result.ts";
import { TreeEditor } from "../../src/authoring/patch/tree-editor.ts";
import { firstGraph } from "../../src/authoring/store/import.ts";
import { parseProjection } from "../../src/authoring/store/package.ts";
import { parsedModule, parseText } from "../../src/authoring/store/sources.ts";
import { canonicalText, moduleText } from "../../src/authoring/text/canonical.ts";
import { commentsIn } from "../../src/authoring/text/comments.ts";
import { functionsOf, isExpression, isOperator, isStatement } from "../../src/authoring/tree/nodes.ts";
import { subtree } from "../../src/graph/draft.ts";
import { runCases } from "../support/cases.ts";

const ROUNDS = Number(process.env.REPRINT_ROUNDS ?? 6);

// biome-ignore format: a word list
const EXPRESSIONS = [
  "x", "1", "-1", "a + b", "a * b", "a < b", "a == false", "a || b", "!a", "&a", "&mut a.b", "x as u8", "P { x: 1 }", "[1, 2]",
  "rescue f() err 0", "1 + rescue f() err 0", "check f()", "meta a", "f<T>(a)", "a[1..]", "~a", "a >> 2", "'\\''", '"//\\""',
];

/** Comments, and parentheses and blanks where the canonical layout has none. */
function untidy(source: string, random: Random): string {
  const lines = source.split("\n").flatMap((line, index) => {
    if (line.includes("//") || line.includes('"')) return line;
    const odd = random.pick([
      line,
      line.replace(/^( *(?:return|if|while)) (.+?)( \{)?$/, (whole, word, rest, brace = "") =>
        /[{}]/.test(rest) ? whole : `${word}(${rest})${brace}`,
      ),
      line.replace(/ = (\w+)$/, "=(($1))"),
      line.replace(/\(([^()']*)\)/, (_, inside) => {
        const items = inside.replace(/(,| [-+*]) /g, `$1 // (inner ${index}\n`);
        return `( // open ${index})\n${items} // close ${index})\n)`;
      }),
      line.replace(/^( *(?:let|var) .* = )([^'{]+)$/, (_, head, value) => `${head}(\n${value.replaceAll(" ", "\n")})`),
      line.replace("} else", "} // before else\nelse"),
      line.replace(/^( *)((?:let|var) .*)/, "$1if a { // empty\n$1} else {\n$1// too\n$1}\n$1$2"),
    ]);
    return random.pick([[odd], [`${odd} // end ${index}`], ["", `// above ${index}`, odd]]);
  });
  return lines.join("\n");
}

/** Returns whether the edit may take comments away. */
function edit(work: TreeEditor, random: Random): boolean {
  const func = random.pick(functionsOf(work.modules).filter(({ parent }) => parent.kind !== "Interface"));
  const nodes = subtree(func);
  const apply = (op: string, values: object) => OPERATIONS[op].apply(work, values, "");
  const some = (matches) => random.pickOrNull(nodes.filter(matches))?.id ?? "#none";
  const lines = canonicalText(func).split("\n").slice(1, -1);
  const changeLines = (change) => {
    const [changed, at] = [[...lines], random.pickOrNull([...lines.keys()]) ?? 0];
    change(changed, at, random.pickOrNull([...lines.keys()]) ?? 0);
    const texts = [lines.join("\n"), changed.join("\n")];
    replaceInFunction(work, func.id, texts, texts);
  };
  const keeping = [
    () => apply("replaceExpr", { node: some(isExpression), with: random.pick(EXPRESSIONS) }),
    () =>
      apply("set", { node: some(isOperator), field: "name", value: random.pick(["*", "-", "==", "&&", "<<", "&"]) }),
    () =>
      apply("insertEdge", {
        from: some(({ kind }) => kind === "Block"),
        to: some(isStatement),
        edge: "statement",
        target: "node",
        order: "99",
      }),
    () => changeLines((all, at) => all.splice(at, 0, "added()")),
    () =>
      changeLines(
        (all, at, to) => all.splice(Math.min(at, to), 0, "while w {") && all.splice(Math.max(at, to) + 2, 0, "}"),
      ),
  ];
  const deleting = [
    () =>
      apply("delete", { node: some((node) => isStatement(node) || node.kind === "MatchArm" || node.name === "else") }),
    () => changeLines((all, at, to) => all.splice(to, 0, ...all.splice(at, 1))),
    () => changeLines((all, at, to) => all.splice(at, to - at)),
  ];
  const chosen = random.pick([...keeping, ...deleting]);
  try {
    chosen();
  } catch (error) {
    if (!(error instanceof PatchFault)) throw error;
  }
  return deleting.includes(chosen);
}

const commentsOf = (text: string) =>
  commentsIn(text, { start: 0, end: text.length })
    .map((each) => each.text)
    .sort();

test.each(runCases())("$name", ({ source }) => {
  let reprinted = 0;
  for (let seed = 1; seed <= ROUNDS; seed++) {
    const random = new Random(seed);
    const text = untidy(source, random);
    const { syntax, errors } = parseText("main.0", text);
    if (errors.length > 0) continue;
    const modules = [parsedModule("main", "main.0", syntax)];
    const work = new TreeEditor(firstGraph({ identity: "module:main", modules }), modules);
    const originals = [parseProjection(modules[0], ".")];
    const deletes = [0, 1, 2].slice(seed % 3).map(() => edit(work, random));
    try {
      const [{ text: patched, root }] = patchedModules(work, originals, ".");
      const ids = subtree(root).map(({ id }) => id);
      expect(new Set(ids).size).toBe(ids.length);
      expect(parseText("", moduleText(root)).errors).toEqual([]);
      if (!deletes.includes(true)) expect(commentsOf(patched), `seed ${seed}`).toEqual(commentsOf(text));
      reprinted++;
    } catch (error) {
      // Such as a number that is assigned to.
      if (!error.message.startsWith("the patched graph is not valid"))
        expect.fail(`seed ${seed}: ${error.message} ${error.details?.actual}`);
    }
  }
  expect(reprinted).toBeGreaterThan(0);
});
