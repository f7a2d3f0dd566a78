import fc from "fast-check";
import { expect, test } from "vitest";
import { expectExactFit, sample, testModule } from "../support/std.ts";

testModule("log", (log) => {
  test("names the levels", () => {
    expect([log.levelDebug(), log.levelInfo(), log.levelWarn(), log.levelError()].join()).toBe("debug,info,warn,error");
  });

  test.each([
    ["message", ["info", "up"], { level: "info", message: "up" }],
    ["keyValue", ["warn", "path", 'a"b\n'], { level: "warn", key: "path", value: 'a"b\n' }],
    ["redacted", ["info", "token"], { level: "info", key: "token", redacted: true }],
    ["messageField", ["info", "up", '"port":80'], { level: "info", message: "up", port: 80 }],
  ])("%s writes one line", (name, args, record) => {
    expectExactFit((size) => log[name](size, ...args), `${JSON.stringify(record)}\n`);
  });

  test("stringField writes a field for messageField", () => {
    expectExactFit((size) => log.stringField(size, "a\\", "b"), '"a\\\\":"b"');
  });

  test("JSON.parse reads back any text", () => {
    for (const text of sample(fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: "binary-ascii" })))) {
      const line = Buffer.from(log.message(200, "info", Buffer.from(text)), "latin1").toString();
      expect(line.indexOf("\n")).toBe(line.length - 1);
      expect(JSON.parse(line)).toEqual({ level: "info", message: text });
    }
  });

  test("refuses what would not be one line of JSON", () => {
    expect(log.message(99, "info", "\xff")).toBeNull();
    for (const field of ["", "port", '"port":', '"a":1}', '"a":\n1', '"a":1,']) {
      expect(log.messageField(99, "info", "up", field), field).toBeNull();
    }
  });
});
