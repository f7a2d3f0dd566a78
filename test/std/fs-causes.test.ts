import { expect, test } from "vitest";
import { runtimeCallsOf } from "../../src/backend/capabilities.ts";
import { RuntimeCall } from "../../src/mir/runtime.ts";
import { checkSource, compile } from "../support/compile.ts";

test.each([
  ["true", false],
  ["std.fs.lastError() == FsError.none", true],
])("only a program that asks why a file operation failed needs path_kind for it: %s", (ending, needs) => {
  const source = `pub fn main() -> u8 {
    if std.fs.remove("a") && std.fs.removeDir("b") && std.fs.rename("c", "d") && ${ending} {
        return 1
    }
    return 0
}`;
  expect(runtimeCallsOf(compile(checkSource(source), "none", false)).includes(RuntimeCall.PathKind)).toBe(needs);
});
