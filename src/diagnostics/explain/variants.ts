/** Explanations of errors in enums, choices and `match`. */
import { entry, program } from "./entry.ts";

export const VARIANTS = {
  VAR001: entry(
    "An enum has no such case",
    "The name is not a case of the enum, or a pattern does not suit a Bool or an integer.",
    "An enum has exactly the values that it lists.",
    program`
      enum Level {
          low,
          high,
      }
      main:
      let level: Level = Level.${["medium", "high"]}`,
  ),
  VAR002: entry(
    "A choice has no such case",
    "The name is not a case of the choice.",
    "A choice has exactly the cases that it lists.",
    program`
      choice Reply {
          text: String,
          none,
      }
      main:
      let reply: Reply = Reply.${["empty", "none"]}`,
  ),
  VAR003: entry(
    "A case has the wrong number of payloads",
    "A choice's case gets a payload that it does not declare or lacks one that it does, or a range pattern is empty or too large.",
    "A case holds one payload or none, as declared.",
    program`
      choice Reply {
          text: String,
      }
      main:
      let reply: Reply = Reply.text(${["", '"hello"']})`,
  ),
  VAR004: entry(
    "A payload has the wrong type",
    "The value given to a choice's case is not of the declared type.",
    "A 'match' reads the payload as that type.",
    program`
      choice Reply {
          text: String,
      }
      main:
      let reply: Reply = Reply.text(${["7", '"7"']})`,
  ),
  MAT001: entry(
    "This type cannot be matched",
    "The subject is not an enum, a choice, a Bool or an integer.",
    "Patterns exist only for those types. Compare others with 'if'.",
    program`
      let letter: char = 'a'
      match letter${["", " as u8"]} {
          _ {
          }
      }`,
  ),
  MAT002: entry(
    "A match misses some values",
    "The arms without a guard do not cover every value of the subject.",
    "Exactly one arm must run, and a new case must not slip through unnoticed.",
    program`
      let count: i32 = 2
      match count {
          ${["0", "_"]} {
          }
      }`,
  ),
  MAT003: entry(
    "An arm is repeated",
    "Two arms without a guard are for one case or value, or there are two '_' arms.",
    "The second could never run.",
    program`
      let byte: u8 = 7
      match byte {
          0..9 {
          }
          ${["9", "10"]}..255 {
          }
      }`,
  ),
  MAT004: entry(
    "An arm binds a payload that does not exist",
    "The pattern has a name in parentheses, and its case carries nothing.",
    "The name would have no value.",
    program`
      choice Reply {
          none,
      }
      main:
      match Reply.none {
          .none${["(text)", ""]} {
          }
      }`,
  ),
  MAT005: entry(
    "A guard or a range is not allowed here",
    "A guard is not a Bool, '_' has a guard or a range, or an enum's or a choice's arm is a range.",
    "'_' must catch all that is left, and cases have no order.",
    program`
      let count: i32 = 2
      match count {
          _${[" if count > 0", ""]} {
          }
      }`,
  ),
};
