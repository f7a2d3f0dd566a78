/** Explanations of errors in syntax, names and constants. */
import { entry, example, program } from "./entry.ts";

export const NAMES = {
  PAR100: entry(
    "The text is not valid Zero",
    "A token or a line breaks the grammar, or passes a limit on size or nesting. A text graph that is malformed gets this code too.",
    "A line break ends a statement and every variable states its type, so that each line can be read alone.",
    program`
      let count${["", ": i32"]} = 3`,
  ),
  APP001: entry(
    "The program has no entry point",
    "There is no function 'main', no test and no 'export c' function.",
    "Only code that one of those reaches is compiled, so nothing would be left.",
    example`
      pub fn ${["start", "main"]}() -> Void {
      }`,
  ),
  NAM002: entry(
    "A variable is declared twice",
    "One block declares a name twice, or a function has two parameters of one name.",
    "A second declaration would silently cut off the first. Only an inner block may hide a name.",
    program`
      let width: i32 = 4
      let ${["width", "height"]}: i32 = 3`,
  ),
  NAM003: entry(
    "A name is not in scope",
    "No variable, function, constant or type of this name is visible here.",
    "A variable lasts from its declaration to the end of its block, and a module's names need a 'use'.",
    program`
      let width: i32 = 4
      let area: i32 = ${["widht", "width"]} * 2`,
  ),
  NAM004: entry(
    "A declaration is repeated, or a call has the wrong number of arguments",
    "Two functions, constants, types, fields, cases or generic parameters share a name, a name starts with '__zero_', or a call's arguments do not match the parameters in number.",
    "There are no overloads and no default arguments: a name has one meaning and a function one signature.",
    program`
      fn area(width: i32, height: i32) -> i32 {
          return width * height
      }
      main:
      let floor: i32 = area(4${["", ", 3"]})`,
  ),
  PUB001: entry(
    "A public constant has no type",
    "A 'pub const' leaves its type to be inferred.",
    "Other modules rely on the type, which must not change when the value does.",
    program`
      pub const RETRIES${["", ": u32"]} = 3
      main:`,
  ),
  MET001: entry(
    "The compiler cannot evaluate this",
    "A 'meta' expression or a constant's initializer calls a function, names an unknown fact, divides by zero or does not end.",
    "These values are fixed before the program runs.",
    program`
      let bits: usize = meta target.${["wordSize", "pointerWidth"]}`,
  ),
};
