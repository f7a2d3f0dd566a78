import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { TextDocument } from "vscode-languageserver-textdocument";
import { editorOn, MANIFEST } from "./support.ts";

const SHAPES = `/// A place. Not <b>bold</b>, nor [a link](x), but naïve.
type Point {
    /// Across.
    x: i32,
    y: i32,
    fn origin() -> Point {
        return Point { x: 0, y: 0 }
    }
    /// The sum of both.
    fn sum(self: ref<Self>) -> i32 {
        return self.x + self.y
    }
}
type Box<T: Type> {
    item: T,
}
enum Color {
    red,
    green,
}
choice Shape {
    dot: Point,
    none,
}
const LIMIT: usize = 4
fn find<T: Type>(item: T) -> Maybe<T> {
    return item
}
`;

const PACKAGE = { "zero.toml": MANIFEST, "src/shapes.0": SHAPES, "src/main.0": "use shapes\n" };

function main(line: string): string {
  return `use shapes
pub fn main(world: World) -> Void raises {
    let point: Point = Point.origin()
    var boxes: [LIMIT]Box<Point> = [Box { item: point }; LIMIT]
    if true {
        let inner: Color = Color.red
    }
    ${line}
    let later: i32 = point.x
}
`;
}

describe("diagnostics", () => {
  test("are of the unsaved text, in every file of the package, and go when it is closed", () => {
    const { type, problems, workspace, uriOf } = editorOn({ ...PACKAGE, "src/main.0": main("") });
    type("src/main.0", main(""));
    expect(problems()).toEqual([]);
    type("src/shapes.0", SHAPES.replace("    red,", "    blue,").replace("self.x + self.y", "self.x + ;"));
    expect(problems()).toEqual(["PAR100 shapes.0:11 ;", "VAR001 main.0:6 Color.red"]);
    workspace.close(uriOf("src/shapes.0"));
    expect(problems()).toEqual([]);
  });

  test("reach a file that is not saved yet, that nothing uses, or that is no file", () => {
    const { type, problems } = editorOn(PACKAGE);
    type("src/main.0", "use shapes\nuse fresh.deep\n");
    expect(problems()).toEqual(["IMP001 main.0:2 use fresh.deep"]);
    type("src/fresh/deep.0", "const A: Color = 1\n");
    type("src/apart.0", "const B: Point = true\n");
    type("untitled:One", "const C: i32 = nothing\n");
    expect(problems()).toEqual(["TYP002 deep.0:1 1", "TYP002 apart.0:1 true", "NAM003 untitled:One:1 nothing"]);
  });

  test("of a module with no package come from the open program that uses it", () => {
    const { type, problems } = editorOn();
    type("part.0", "fn twice() -> i32 {\n    return BASE * 2\n}\n");
    expect(problems()).toEqual(["NAM003 part.0:2 BASE"]);
    type("main.0", "use part\nconst BASE: i32 = 1\n");
    expect(problems()).toEqual([]);
  });

  test("name a broken manifest in the open file too", () => {
    const { type, service, uriOf } = editorOn({ ...PACKAGE, "zero.toml": "[package" });
    const place = type("src/shapes.0", SHAPES.replace("self.x", "self.‸x"));
    expect([...service.diagnostics().keys()]).toEqual([uriOf("zero.toml"), uriOf("src/shapes.0")]);
    expect(service.hover(place)).not.toBeNull();
  });

  test("follow a document that was opened through a link", () => {
    const { folder, type, service, uriOf } = editorOn({ ...PACKAGE, "src/main.0": main("") });
    symlinkSync(join(folder, "src"), join(folder, "link"));
    type("src/main.0", main(""));
    type("link/shapes.0", `${SHAPES}const BAD: Bool = 1\n`);
    expect([...service.diagnostics().keys()]).toEqual([uriOf("link/shapes.0")]);
  });
});

test.each([
  ["poi‸nt.x = 1", "let point: Point"],
  ["let a: i32 = boxes[0].it‸em.x", "Box.item: Point"],
  ["let a: i32 = point.‸x", "Point.x: i32\n\nAcross."],
  ["let a: i32 = point.su‸m()", "fn Point.sum(self: ref<Self>) -> i32\n\nThe sum of both."],
  ["let a: i32 = point.su‸m( +", "fn Point.sum(self: ref<Self>) -> i32\n\nThe sum of both."],
  ["let a: usize = LIM‸IT", "const LIMIT: usize = 4"],
  ["let a: Point = find(point).val‸ue", "value: Point"],
  ["let a: Shape = Shape.d‸ot(point)", "Shape.dot: Point"],
  ["let a‸: Maybe<Color> = (", "let a: Maybe<Color>"],
  [
    "let a: Poi‸nt = point",
    "type Point {\n    x: i32,\n    y: i32,\n}\n\nA place. Not <b>bold</b>, nor [a link](x), but naïve.",
  ],
  ["std.list.l‸en(point)", "fn std.list.len<T: Type>(list: ref<List<T>>) -> usize\n\nHow many items it holds."],
])("hover on %s", (line, value) => {
  const { type, service } = editorOn(PACKAGE);
  expect(service.hover(type("src/main.0", main(line)))?.contents).toEqual({ kind: "plaintext", value });
});

describe("definition", () => {
  test.each([
    ["let a: i32 = poi‸nt.x", "main.0:3 point"],
    ["let a: Point = Point { ‸y: 1, x: 2 }", "shapes.0:5 y"],
    ["match Color.red { gre‸en { } _ { } }", "shapes.0:19 green"],
    ["let a: [LI‸MIT]u8 = [0; 4]", "shapes.0:25 LIMIT"],
    ["fi‸nd(1, 2, 3)", "shapes.0:26 find"],
  ])("of %s", (line, expected) => {
    const { type, service, show } = editorOn(PACKAGE);
    expect(show(service.definition(type("src/main.0", main(line))) as never)).toBe(expected);
  });

  test("leads to a module, and into a dependency", () => {
    const { type, service, uriOf } = editorOn({
      ...PACKAGE,
      "zero.toml": `${MANIFEST}\n[dependencies]\nlib = { path = "lib" }\n`,
      "lib/zero.toml": MANIFEST.replace("app", "lib"),
      "lib/src/main.0": "pub const ONE: i32 = 1\n",
    });
    const target = (text: string) => service.definition(type("src/main.0", text))?.uri;
    expect(target("use sha‸pes\n")).toBe(uriOf("src/shapes.0"));
    expect(target("use l‸ib\n")).toBe(uriOf("lib/src/main.0"));
    expect(target("use lib\nconst TWO: i32 = O‸NE\n")).toBe(uriOf("lib/src/main.0"));
    expect(target("use std.li‸st\n")).toMatch(/std\/list\.0$/);
  });

  test("leads into the library, whose files can be opened in turn", () => {
    const { type, service, show, problems } = editorOn();
    const found = service.definition(type("main.0", "fn f() -> List<u8> {\n    return std.list.ne‸w<u8>()\n}\n"));
    expect(show(found as never)).toMatch(/^list\.0:\d+ new$/);
    const uri = found?.uri ?? "";
    const inside = type(uri, readFileSync(fileURLToPath(uri), "utf8").replace("Block.empty", "Block.em‸pty"));
    expect(problems()).toEqual([]);
    expect(show(service.definition(inside) as never)).toMatch(/^_block\.0:\d+ empty$/);
  });
});

test("references go by meaning, across files, and past a syntax error", () => {
  const { type, service, show } = editorOn(PACKAGE);
  const place = type("src/main.0", main("let x: i32 = boxes[0].item.‸x\n    x x"));
  const uses = ["main.0:8 x", "main.0:10 x", "shapes.0:7 x", "shapes.0:11 x"];
  expect(service.references({ ...place, context: { includeDeclaration: false } }).map(show)).toEqual(uses);
  expect(service.references(place).map(show)).toEqual(uses.toSpliced(2, 0, "shapes.0:4 x"));
});

describe("completion", () => {
  const labels = (line: string) => {
    const { type, service } = editorOn(PACKAGE);
    return service.completion(type("src/main.0", main(line))).map(({ label }) => label);
  };

  test.each([
    ["point.‸", "x y sum"],
    ["let a: i32 = find(1 + boxes[point.x].item.s‸", "x y sum"],
    ["if find<Point>(point).value.‸", "x y sum"],
    ["while 1 > (point).‸ {", "x y sum"],
    ["let broken: Point = (\n    broken.‸", "x y sum"],
    ["if 1 + {\n        let near: Point = point\n        near.‸\n    }", "x y sum"],
    ["match Shape.none {\n        .dot(at) {\n            at.‸", "x y sum"],
    ["find(1).‸", "has value"],
    ["Point.‸", "origin sum"],
    ["let a: Color = Color.‸", "red green"],
    ["match Color.red {\n        ‸\n    }", "red green"],
    ["match Shape.none {\n        .‸\n    }", "dot none"],
    ["let a: Point = Point { x: 1, ‸", "x y"],
    ["check world.‸", "out err in"],
    ["check world.out.‸", "write"],
    ['let a: String = "point.‸"', ""],
    ['let a: String = "point.‸', ""],
    ["// point.‸", ""],
    ["let a: f64 = 1.‸", ""],
    ["let ‸", ""],
    ["nothing.‸", ""],
  ])("after %j", (line, expected) => expect(labels(line).join(" ")).toBe(expected));

  test("offers the names that are in scope", () => {
    const names = labels("let a: i32 = 1 + ‸");
    expect(names).toEqual(
      expect.arrayContaining(["world", "point", "boxes", "find", "LIMIT", "Color", "std", "check"]),
    );
    expect(names.filter((name) => ["inner", "later", "a"].includes(name))).toEqual([]);
    expect(labels("let a: ‸")).toEqual(expect.arrayContaining(["Point", "i32", "Maybe", "List"]));
    expect(labels("let a: ‸")).not.toContain("point");
  });

  test("offers what a C header declares", () => {
    const { type, service } = editorOn({ "lib.h": "int add(int a, int b);\n#define COUNT 3\n" });
    const items = service.completion(type("main.0", 'extern c "lib.h" as lib\nfn f() -> i32 {\n    return lib.‸'));
    const names = items.map(({ label }) => label);
    expect(names).toEqual(expect.arrayContaining(["add", "COUNT"]));
    expect(names).not.toContain("__STDC__");
  });

  test("offers the library's public modules and functions, with their documentation", () => {
    expect(labels("std.‸")).toContain("list");
    expect(labels("std.‸")).not.toContain("_block");
    expect(labels("std.fs.‸").filter((name) => name.endsWith("_2"))).toEqual([]);
    const { type, service } = editorOn();
    const items = service.completion(type("main.0", "fn f() -> Void {\n    std.list.le‸"));
    expect(items.find(({ label }) => label === "len")).toMatchObject({
      detail: "fn std.list.len<T: Type>(list: ref<List<T>>) -> usize",
      documentation: { kind: "plaintext", value: "How many items it holds." },
    });
  });
});

describe.each([
  ["LF", "", "\n"],
  ["CRLF and a byte order mark", "\ufeff", "\r\n"],
])("positions after text outside ASCII, with %s", (_, mark, lineEnd) => {
  const saved = (text: string) => mark + text.replaceAll("\n", lineEnd);
  const OTHER = saved(
    'const TEXT: String = "é"\n/// Größe 😀\nfn size(a: String, b: String) -> i32 {\n    return size("日本😀", TEXT)\n}\n',
  );

  test("in an open document and in one on the disk", () => {
    const { type, service, show, problems } = editorOn({ "other.0": OTHER });
    const text = saved(
      'use other\nconst A: Bool = "😀é" == TE‸XT && oops\nfn f() -> i32 {\n    return size("é", "")\n}\n',
    );
    const place = type("main.0", text);
    expect(problems()).toContain("NAM003 main.0:2 oops");
    expect(service.references(place).map(show)).toEqual(["main.0:2 TEXT", "other.0:1 TEXT", "other.0:4 TEXT"]);
    const hover = service.hover(type("main.0", text.replace("‸", "").replace("size", "si‸ze")));
    expect(hover?.contents).toMatchObject({ value: "fn size(a: String, b: String) -> i32\n\nGröße 😀" });
  });

  test("in formatting, which keeps the line ends", () => {
    const { type, service } = editorOn();
    const text = saved('// é\nconst A: String = "😀"\nconst   B: String =  "é"\nconst C: i32 = 1\n');
    const edits = service.formatting(type("main.0", text)) ?? [];
    const formatted = TextDocument.applyEdits(TextDocument.create("", "zero", 1, text), edits);
    expect(formatted.replace(mark, "")).toBe(text.replace(mark, "").replace(/ +/g, " "));
    expect(service.formatting(type("main.0", formatted))).toEqual([]);
    expect(service.formatting(type("main.0", "fn ("))).toBeNull();
  });
});

test("document symbols outline a file that has a syntax error", () => {
  const { type, service } = editorOn();
  const symbols = service.symbols(type("main.0", `${SHAPES}test "größe" {\n    expect (\n}\n`));
  expect(symbols.map(({ name, children = [] }) => [name, ...children.map((child) => child.name)].join(" "))).toEqual([
    "Point x y origin sum",
    "Box item",
    "Color red green",
    "Shape dot none",
    "LIMIT",
    "find",
    'test "größe"',
  ]);
});
