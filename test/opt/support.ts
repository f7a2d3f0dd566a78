import type { Func, Module } from "../../src/mir/ir.ts";
import { Unit } from "../../src/opt/support/unit.ts";

/** A function as a pass sees it when it runs often, under the fastest profile. */
export function hotUnit(func: Func, module: Module = { functions: [func], data: [], entry: null }): Unit {
  const facts = { effects: new Map(), callees: new Map(), origins: new Map() };
  const unit = new Unit(func, { module, level: "speed", vectors: true, ...facts });
  unit.runs = Infinity;
  return unit;
}
