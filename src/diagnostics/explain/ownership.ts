/** Explanations of errors in error handling, borrows and moves. */
import { entry, example, program } from "./entry.ts";

export const OWNERSHIP = {
  ERR001: entry(
    "'raise', 'check' or 'rescue' is out of place",
    "The function is not declared with 'raises', or the operand can neither fail nor be absent. A 'check' statement on a 'Maybe' also needs a function that returns a 'Maybe', and a stream write cannot be rescued.",
    "A signature tells callers whether a function can fail.",
    example`
      pub fn main(world: World) -> Void${["", " raises"]} {
          check world.out.write("hello\n")
      }`,
  ),
  ERR002: entry(
    "An error is missing from a function's list",
    "The function raises or passes on an error that its 'raises' list lacks, or the list has a repeated or lower-case name.",
    "The list promises callers that no other error comes out.",
    program`
      fn load(size: i32) -> Void raises [Empty${["", ", TooLarge"]}] {
          if size > 100 {
              raise TooLarge
          }
      }
      main:`,
  ),
  ERR003: entry(
    "A failure is not handled",
    "A call that can fail has neither 'check' nor 'rescue'.",
    "No error is dropped silently, and every place where a function may leave early is marked.",
    example`
      pub fn main(world: World) -> Void raises {
          ${["", "check "]}world.out.write("hello\n")
      }`,
  ),
  BOR001: entry(
    "A use conflicts with a borrow",
    "A place is changed while a reference or a view of it is live, or read while a mutable one is, or a temporary is borrowed.",
    "A borrow lasts to the end of the block of the variable that holds it, and what it sees must not change under it.",
    program`
      var digits: [3]u8 = [1, 2, 3]
      ${["", "digits[0] = 9"]}
      let view: Span<u8> = digits[..]
      ${["digits[0] = 9", ""]}`,
  ),
  BOR002: entry(
    "A reference outlives its target",
    "A reference or a view of a local is returned, or stored where it lasts longer than the local. As a warning: one may be followed after its buffer was freed, its payload replaced, its arena reset or copied, or its variable or temporary ended.",
    "The memory is reused once it has ended.",
    program`
      fn digits() -> ${["Span<u8>", "[3]u8"]} {
          let all: [3]u8 = [1, 2, 3]
          return all${["[..]", ""]}
      }
      main:`,
  ),
  OWN001: entry(
    "A moved value is used",
    "An owning value is used after it was moved on some path, or would be copied. As a warning: a call, a 'drop' or a 'defer' may reach it under another name, or its place may not get a new value.",
    "It has one owner, so that it is dropped once.",
    program`
      type Ticket {
          id: u32,
      }
      main:
      let first: owned<Ticket> = Ticket { id: 1 }
      let second: owned<Ticket> = first
      let id: u32 = ${["first", "second"]}.id`,
  ),
  OWN002: entry(
    "A 'drop' method is misused",
    "It has another signature than 'fn drop(self: mutref<Self>) -> Void', or is called directly.",
    "The compiler calls it, exactly once, where the owner's block ends.",
    program`
      type Ticket {
          id: u32,

          fn drop(self: ${["ref", "mutref"]}<Self>) -> Void {
          }
      }
      main:`,
  ),
};
