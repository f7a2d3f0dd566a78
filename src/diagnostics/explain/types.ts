/** Explanations of errors in types, records and memory. */
import { entry, program } from "./entry.ts";

export const TYPES = {
  TYP001: entry(
    "An argument has the wrong type",
    "An argument does not suit its parameter, something that is no function is called, or a function, type or stream is used as a value.",
    "Values never convert silently, and functions are not values.",
    program`
      fn double(n: i32) -> i32 {
          return n * 2
      }
      main:
      let four: i32 = double(${['"2"', "2"]})`,
  ),
  TYP002: entry(
    "Two types disagree",
    "A value does not have the type that its initializer, assignment, operator, field or element calls for, or a type contains itself.",
    "Numbers never convert implicitly, so every change of width or sign is visible as a cast.",
    program`
      let small: u8 = 200
      let wide: u32 = small${["", " as u32"]}`,
  ),
  TYP003: entry(
    "A function does not return its declared type",
    "A returned value has another type, or a path reaches the end of the function without one.",
    "Callers rely on the signature. A loop never counts as returning, not even 'while true'.",
    program`
      fn sign(n: i32) -> i32 {
          if n < 0 {
              return -1
          }
          ${["", "return 1"]}
      }
      main:
      let direction: i32 = sign(7)`,
  ),
  TYP005: entry(
    "A literal names no record",
    "The name before the braces of a record literal is not that of a declared record.",
    "The name says which fields the literal must have.",
    program`
      type Point {
          x: i32,
      }
      main:
      let x: i32 = (${["Spot", "Point"]} { x: 1 }).x`,
  ),
  TYP009: entry(
    "Something immutable is changed",
    "A 'let', a parameter, a loop variable or something behind a 'ref' is assigned, borrowed with '&mut' or used as a MutSpan.",
    "What can change is marked, so a reader may trust that the rest does not.",
    program`
      ${["let", "var"]} count: i32 = 0
      count = count + 1`,
  ),
  TYP010: entry(
    "A condition is not a Bool",
    "The condition of an 'if' or a 'while' has another type.",
    "No number, string or Maybe counts as true or false.",
    program`
      var left: i32 = 3
      while left${["", " > 0"]} {
          left = left - 1
      }`,
  ),
  TYP011: entry(
    "'null' is used where no Maybe is expected",
    "'null' stands for a value of another type, or is compared with one.",
    "Only a Maybe can be absent, so nothing else needs a test before use.",
    program`
      let title: ${["String", "Maybe<String>"]} = null`,
  ),
  TYP012: entry(
    "'break' is outside a loop",
    "No 'while' or 'for' encloses this 'break'.",
    "It leaves the innermost loop. A 'match' arm needs none, as arms never fall through.",
    program`
      ${["if", "while"]} true {
          break
      }`,
  ),
  TYP013: entry(
    "'continue' is outside a loop",
    "No 'while' or 'for' encloses this 'continue'.",
    "It starts the next iteration of the innermost loop.",
    program`
      ${["if true", "for round in 0..3"]} {
          continue
      }`,
  ),
  TYP014: entry(
    "The bounds of a 'for' disagree",
    "The two bounds are not integers of one type.",
    "The loop variable has their type, and must be able to count from one to the other.",
    program`
      let first: u8 = 1
      let last: ${["u32", "u8"]} = 9
      for digit in first..last {
      }`,
  ),
  TYP015: entry(
    "An integer literal is malformed",
    "It has a digit outside its base, a misplaced '_', or an unknown prefix or suffix.",
    "The prefixes are 0x, 0b and 0o, and a suffix is '_' and an integer type.",
    program`
      let limit: u8 = ${["255u8", "255_u8"]}`,
  ),
  TYP016: entry(
    "An integer literal does not fit its type",
    "The value is outside the range of the type that the literal takes.",
    "It would otherwise be cut to other bits than those written.",
    program`
      let limit: ${["u8", "u16"]} = 256`,
  ),
  TYP017: entry(
    "This cast is not allowed",
    "One side of 'as' is not an integer, a float or a char.",
    "Bools, enums and records have no numeric value that a program may rely on.",
    program`
      let count: i32 = 2
      let any: Bool = count ${["as Bool", "!= 0"]}`,
  ),
  TYP019: entry(
    "A float literal is malformed",
    "A number with a '.' is not digits, a point, digits and perhaps an exponent.",
    "A float takes its type from its place, and has no suffix.",
    program`
      let distance: f64 = ${["1000.5_f64", "1000.5"]}`,
  ),
  TYP020: entry(
    "A float literal is too large",
    "The value is beyond the largest of its type.",
    "It would otherwise become an infinity without a word.",
    program`
      let huge: ${["f32", "f64"]} = 1.0e60`,
  ),
  TYP021: entry(
    "The value cannot be accessed in that way",
    "It is indexed, sliced, asked for a member or stored into, and its type does not allow that.",
    "Only arrays, spans and strings have elements, and only records have fields.",
    program`
      let digits: [3]u8 = [1, 2, 3]
      let count: usize = ${["digits.len", "std.mem.len(digits)"]}`,
  ),
  TYP022: entry(
    "An index is not an integer",
    "An index or a bound has another type, or a count for 'std.mem' is not a usize.",
    "Elements are numbered by whole numbers.",
    program`
      let digits: [3]u8 = [1, 2, 3]
      let second: u8 = digits[${["1.0", "1"]}]`,
  ),
  TYP026: entry(
    "An alias leads to no type",
    "An alias is declared twice, or leads back to itself.",
    "An alias is only another spelling, so it must end at a real type.",
    program`
      alias Meters = Length
      alias Length = ${["Meters", "u32"]}
      main:`,
  ),
  FLD001: entry(
    "There is no such field",
    "The record has no field of this name, or a member of a Maybe is neither 'has' nor 'value'.",
    "A record has exactly the fields that it declares.",
    program`
      type Point {
          x: i32,
      }
      main:
      let point: Point = Point { x: 1 }
      let across: i32 = point.${["y", "x"]}`,
  ),
  FLD002: entry(
    "A literal leaves out a field",
    "A field with no default gets no value.",
    "No part of a value is ever uninitialized.",
    program`
      type Point {
          x: i32,
          y: i32,
      }
      main:
      let point: Point = Point { x: 1${["", ", y: 2"]} }`,
  ),
  MEM001: entry(
    "A built-in type has the wrong arguments",
    "Maybe, Span, MutSpan, ref, mutref or owned does not have exactly one argument.",
    "Each of them wraps one type. A span's length is known only at run time.",
    program`
      let name: Span<u8${[", 4", ""]}> = "zero"`,
  ),
  MEM002: entry(
    "A Maybe is read where it may be absent",
    "'.value' is read, and no test of '.has' proves that there is one.",
    "An absent Maybe has no value to read.",
    program`
      fn orZero(slot: Maybe<i32>) -> i32 {
          if ${["true", "slot.has"]} {
              return slot.value
          }
          return 0
      }
      main:
      let count: i32 = orZero(null)`,
  ),
  MEM003: entry(
    "A function's variables are too large",
    "Its parameters and variables together take more than 131072 bytes.",
    "They live on the stack, which is small and whose overflow ends the program.",
    program`
      var buffer: [${["200000", "65536"]}]u8 = [0; ${["200000", "65536"]}]`,
  ),
};
