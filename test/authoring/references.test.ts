import { expect, test } from "vitest";
import { referencesOf } from "../../src/authoring/query/references.ts";
import { parsedModule, parseText } from "../../src/authoring/store/sources.ts";

test("a method is found through a generic function's result, in a program that has an error", () => {
  const { syntax } = parseText(
    "main.0",
    `type Point {
    x: i32,
    fn get(self: ref<Self>) -> i32 {
        return self.x
    }
}
fn first<T: Type>(items: Span<T>) -> ref<T> {
    return &items[0]
}
fn sum(points: Span<Point>) -> Bool {
    return first(points).get() + missing(std.mem.len(points))
}
`,
  );
  const calls = referencesOf([parsedModule("main", "main.0", syntax)]).filter(({ kind }) => kind === "call");
  expect(calls.map(({ name, targetKind, target }) => [name, targetKind, target?.parent?.name])).toEqual([
    ["get", "function", "Point"],
    ["first", "function", "main"],
    ["missing", "unresolved", undefined],
    ["len", "stdlib", undefined],
  ]);
});
