// What the checker makes of readers, writers and cursors.
import { expect, test } from "vitest";
import { runSanitized } from "../../fuzz/ownership/trial.ts";
import { checkSource } from "../support/compile.ts";
import { reported } from "./support.ts";

/** `;` ends a line. */
const program = (body: string, declarations = "") =>
  `pub fn main(world: World) -> Void raises {\n${body.replaceAll("; ", "\n")}\n}\n${declarations}`;

const INPUT = "var input: StreamReader = std.stream.stdin(world)";
const LINE = `${INPUT}; check std.stream.nextLine(&mut input); let old: String = std.stream.view(&input)`;
const ENTRIES = 'var entries: DirCursor = check std.fs.entries(".")';
const TEXT = 'var text: Text = check std.text.from("[1]")';
const READ = "check world.out.write(old)";

test.each([
  `${LINE}; check std.stream.nextLine(&mut input); ${READ}`,
  `${LINE}; check std.stream.nextChunk(&mut input); ${READ}`,
  `${LINE}; check std.stream.nextBytes(&mut input, 1); ${READ}`,
  `${LINE}; check std.stream.readAll(&mut input); ${READ}`,
  `${LINE}; input = std.stream.stdin(world); ${READ}`,
  `${INPUT}; let old: String = check std.stream.readAll(&mut input); input = std.stream.stdin(world); ${READ}`,
  `${INPUT}; var all: List<String> = std.list.new(); while check std.stream.nextLine(&mut input) {; check std.list.push(&mut all, std.stream.view(&input)); }; let old: String = std.list.view(&all)[0]; ${READ}`,
  `var old: String = ""; if true {; ${INPUT}; old = check std.stream.readAll(&mut input); }; ${READ}`,
  `${ENTRIES}; let old: String = std.fs.entryName(&entries); std.fs.nextEntry(&mut entries); ${READ}`,
  `${ENTRIES}; let old: String = std.fs.entryPath(&entries); std.fs.nextEntry(&mut entries); ${READ}`,
  `${TEXT}; var cursor: JsonCursor = check std.json.items(std.text.view(&text)); check std.text.reserve(&mut text, 99); std.json.next(&mut cursor)`,
  `${TEXT}; var cursor: CsvCursor = check std.csv.records(std.text.view(&text), ','); text = std.text.new(); std.csv.next(&mut cursor)`,
  `${TEXT}; var cursor: TomlCursor = check std.toml.items(std.text.view(&text), "a"); text = std.text.new(); std.toml.next(&mut cursor)`,
  `${INPUT}; var cursor: JsonCursor = check std.json.items(check std.stream.readAll(&mut input)); std.json.next(&mut cursor); let old: String = std.json.value(&cursor); input = std.stream.stdin(world); ${READ}`,
])("a view that has ended: %s", (body) => {
  expect(reported(program(body)).join()).toMatch(/BOR002/);
});

test.each([
  "var out: StreamWriter = std.stream.stdout(world); let moved: StreamWriter = out; check std.stream.flush(&mut out)",
  `${ENTRIES}; let moved: DirCursor = entries; std.fs.nextEntry(&mut entries)`,
])("a copy is a move: %s", (body) => {
  expect(reported(program(body))).toEqual([expect.stringMatching(/ OWN001$/)]);
});

test.each([
  `${INPUT}; var counts: Map<String, u8> = std.map.new(); while check std.stream.nextLine(&mut input) {; check std.map.put(&mut counts, std.stream.view(&input), 1); }; let old: String = std.map.keys(&counts)[0]; ${READ}`,
  `${LINE}; var other: StreamReader = check std.stream.open(old); check std.stream.nextLine(&mut other); ${READ}`,
  `${LINE}; var out: StreamWriter = std.stream.stdout(world); check std.stream.write(&mut out, old); check std.stream.write(&mut out, old); check std.stream.nextLine(&mut input); check std.stream.flush(&mut out)`,
  `${INPUT}; var cursor: JsonCursor = check std.json.items(check std.stream.readAll(&mut input)); std.json.next(&mut cursor); let old: String = std.json.value(&cursor); std.json.next(&mut cursor); ${READ}`,
  `${INPUT}; var buffer: [9]u8 = [0;9]; var rows: CsvCursor = check std.csv.records(check std.stream.readAll(&mut input), ','); while std.csv.next(&mut rows) {; let old: String = check std.csv.column(buffer, &mut rows, 0); ${READ}; }`,
  `${ENTRIES}; var open: List<DirCursor> = std.list.new(); while std.fs.nextEntry(&mut entries) {; check std.list.push(&mut open, check std.fs.entries(std.fs.entryPath(&entries))); }; while std.list.len(&open) > 0 {; var top: DirCursor = check std.list.pop(&mut open); std.fs.nextEntry(&mut top); }`,
])("no warning: %s", (body) => {
  expect(reported(program(body))).toEqual([]);
});

test("a program's own names win, and the library still works beside them", () => {
  const records = ["StreamWriter", "StreamReader", "DirCursor", "JsonCursor", "CsvCursor", "TomlCursor"];
  const declarations = `${records.map((name) => `type ${name} {\nsize: u8 = 1,\n}`).join("\n")}
enum EntryKind {
    own,
}
choice FsError {
    lost: u8,
}
fn mine() -> Maybe<DirCursor> {
    return DirCursor {}
}`;
  const body = [
    ...records.map((name) => `let a${name}: ${name} = ${name} {}; expect a${name}.size == 1`),
    "let kind: EntryKind = EntryKind.own; let cause: FsError = FsError.lost(1)",
    'expect mine().has && !std.fs.entries("a").has && std.json.items("[]").has',
    'expect std.fs.errorText(std.fs.lastError()) == "no such file or directory"',
  ].join("; ");
  expect(runSanitized(checkSource(program(body, declarations)))).toMatchObject({ fault: null, outcome: { status: 0 } });
});
