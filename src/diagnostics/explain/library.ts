/** Explanations of errors in calls to the standard library and to C. */
import { entry, example, program } from "./entry.ts";

export const LIBRARY = {
  STD002: entry(
    "There is no such library function",
    "The module has no function of this name, or it gets the wrong number of arguments.",
    "The library is checked like the program's own functions.",
    program`
      let count: usize = std.mem.${["length", "len"]}("zero")`,
  ),
  STD003: entry(
    "A library function gets the wrong argument",
    "An argument has the wrong type, or lacks a capability that the function needs.",
    "The library converts nothing silently.",
    program`
      let same: Bool = std.mem.eqlBytes("42", ${["42", '"42"']})`,
  ),
  ABI001: entry(
    "C cannot take this type",
    "An 'export c' function raises or uses a type that C lacks, or an 'extern' or 'packed' record has such a field.",
    "Only numbers, Bool, char and references are laid out as C does it.",
    example`
      export c fn first(bytes: ${["Span<u8>", "u8"]}) -> u8 {
          return 0
      }`,
  ),
  CIMP001: entry(
    "A C header cannot be read",
    "No file has the path that 'extern c' names.",
    "The header is looked for beside the importing file, in the package's folder and in the current folder.",
    example`
      --- area.h
      int area(int width, int height);
      --- main.0
      extern c "${["aera", "area"]}.h" as geometry

      pub fn main() -> Void {
      }
      $ zero check main.0`,
  ),
  CIMP002: entry(
    "A C header cannot be imported",
    "The header has a function-like macro, or a function with a variable number of arguments.",
    "Zero reads plain prototypes and expands no macros. Import a header that has only what the program calls.",
    example`
      --- area.h
      ${["#define area(width, height) ((width) * (height))", "int area(int width, int height);"]}
      --- main.0
      extern c "area.h" as geometry

      pub fn main() -> Void {
      }
      $ zero check main.0`,
  ),
  CIMP004: entry(
    "A C function cannot be called",
    "The header declares no function of this name, or one with a type that Zero cannot pass.",
    "The call is checked against the header, which is all that is known of the function.",
    example`
      --- area.h
      int area(int width, int height);
      --- main.0
      extern c "area.h" as geometry

      export c fn room() -> i32 {
          return geometry.${["volume", "area"]}(4, 3)
      }
      $ zero check main.0`,
  ),
};
