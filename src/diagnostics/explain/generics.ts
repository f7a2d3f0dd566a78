/** Explanations of errors in generics, methods and interfaces. */
import { type Examples, entry, program } from "./entry.ts";

/** A record whose method has `signature`, where an interface asks for another. */
function implementing(signature: string): Examples {
  return program`
    interface Sized<T: Type> {
        fn size(self: ref<T>, unit: u32) -> usize
    }

    type Tile {
        ${[signature, "fn size(self: ref<Self>, unit: u32) -> usize"]} {
            return 1
        }
    }

    fn measure<T: Sized<T>>(item: ref<T>) -> usize {
        return T.size(item, 1)
    }
    main:
    let tile: Tile = Tile {}
    let size: usize = measure<Tile>(&tile)`;
}

export const GENERICS = {
  TYP023: entry(
    "A call has the wrong number of generic arguments",
    "It gives some but not all of them, too many, or any to a function that takes none.",
    "They are matched by position.",
    program`
      fn same<T>(value: T) -> T {
          return value
      }
      main:
      let byte: u8 = same<u8${[", u8", ""]}>(1)`,
  ),
  TYP024: entry(
    "A generic parameter would have two values",
    "The arguments and the expected type imply different types for one parameter.",
    "Each parameter stands for one type in a call. A plain literal counts as i32 or f64 here.",
    program`
      fn first<T>(a: T, b: T) -> T {
          return a
      }
      main:
      let chosen: i32 = first(1, ${["true", "2"]})`,
  ),
  TYP025: entry(
    "A generic parameter cannot be inferred",
    "Neither the arguments nor the expected type mention it, or a generic record's literal has no expected type.",
    "Each call is compiled for definite types.",
    program`
      fn slots<T>() -> usize {
          return 1
      }
      main:
      let count: usize = slots${["", "<u8>"]}()`,
  ),
  TYP027: entry(
    "A recursive call needs ever larger types",
    "A generic function calls itself with arguments that are built from its own.",
    "Each combination of arguments is compiled separately, and there would be no end to them.",
    program`
      fn nest<T>(depth: i32) -> Void {
          if depth > 0 {
              nest<${["Maybe<T>", "T"]}>(depth - 1)
          }
      }
      main:
      nest<u8>(3)`,
  ),
  STC001: entry(
    "A static parameter has an unsupported type",
    "Its type is not an integer, Bool or an enum.",
    "Static values are part of a type's identity, so they must compare exactly.",
    program`
      fn scale<static FACTOR: ${["f64", "i32"]}>() -> Void {
      }
      main:`,
  ),
  STC002: entry(
    "A static argument is not a constant",
    "A static argument or an array's length is known only at run time.",
    "It fixes a type, and types are settled before the program runs.",
    program`
      const WIDTH: usize = 4

      fn columns<static N: usize>() -> usize {
          return N
      }
      main:
      let width: usize = 4
      let count: usize = columns<${["width", "WIDTH"]}>()`,
  ),
  STC003: entry(
    "An argument carries another static value",
    "The call asks for one static value, and the argument's type has another.",
    "Records with different static arguments are different types.",
    program`
      type Row<static N: usize> {
          cells: [N]u8,
      }

      fn width<static N: usize>(row: ref<Row<N>>) -> usize {
          return N
      }
      main:
      let row: Row<2> = Row { cells: [1, 2] }
      let count: usize = width<${["3", "2"]}>(&row)`,
  ),
  SHM001: entry(
    "It is not known which record is meant",
    "A method call leaves a generic parameter of the record open, or 'Self' is used outside a method.",
    "A method is compiled for one instance of its record.",
    program`
      type Ring<static N: usize> {
          fn capacity() -> usize {
              return N
          }
      }
      main:
      let count: usize = Ring.capacity${["", "<4>"]}()`,
  ),
  SHM002: entry(
    "A method call mixes instances of a record",
    "The receiver, the arguments and the expected type imply different generic arguments.",
    "All uses of 'Self' in one call mean the same instance.",
    program`
      type Cell<T> {
          value: T,

          fn copy(self: mutref<Self>, other: ref<Self>) -> Void {
          }
      }
      main:
      var left: Cell<u8> = Cell { value: 1 }
      let right: Cell<${["u32", "u8"]}> = Cell { value: 2 }
      Cell.copy(&mut left, &right)`,
  ),
  RCV001: entry(
    "The value has no such method",
    "The record has no method of this name whose first parameter is a reference to 'Self'.",
    "A call on a value passes that value as the first argument.",
    program`
      type Gauge {
          fn limit() -> u32 {
              return 100
          }
      }
      main:
      let gauge: Gauge = Gauge {}
      let most: u32 = ${["gauge", "Gauge"]}.limit()`,
  ),
  RCV002: entry(
    "The receiver cannot be borrowed",
    "It is a temporary, or it is immutable and the method takes 'mutref<Self>'.",
    "A method call borrows its receiver, under the rules of '&' and '&mut'.",
    program`
      type Counter {
          count: u32,

          fn bump(self: mutref<Self>) -> Void {
              self.count = self.count + 1
          }
      }
      main:
      ${["let", "var"]} counter: Counter = Counter { count: 0 }
      counter.bump()`,
  ),
  IFC001: entry(
    "A constraint is not an interface, or its argument not a record",
    "A generic parameter is constrained by an unknown name, or a call passes a type that cannot have methods.",
    "A constraint lists the methods that a record must have.",
    program`
      interface Sized<T: Type> {
          fn size(self: ref<T>) -> usize
      }

      fn measure<T: ${["Measured", "Sized"]}<T>>(item: ref<T>) -> Void {
      }
      main:`,
  ),
  IFC002: entry(
    "A record lacks a method of an interface",
    "The record has no method of that name, or the interface lists one twice.",
    "The generic function may call every method of the interface.",
    implementing("fn area(self: ref<Self>) -> usize"),
  ),
  IFC003: entry(
    "A method has another number of parameters than the interface's",
    "The record's method takes more or fewer.",
    "The generic function calls it with the interface's signature.",
    implementing("fn size(self: ref<Self>) -> usize"),
  ),
  IFC004: entry(
    "A method has another result than the interface's",
    "The record's method returns another type.",
    "The generic function uses the result as the interface declares it.",
    implementing("fn size(self: ref<Self>, unit: u32) -> u32"),
  ),
  IFC005: entry(
    "A method has another parameter type than the interface's",
    "One parameter of the record's method has another type.",
    "The generic function passes the types that the interface declares.",
    implementing("fn size(self: ref<Self>, unit: u8) -> usize"),
  ),
};
