/**
 * What one program is made of. Each program draws a few types and leaves out some features, so that the rest meet each
 * other often: swarm testing.
 */
import type { Func, StmtOf } from "../model/ast.ts";
import {
  arrayOf,
  BOOL,
  CHAR,
  type DeclaredType,
  F32,
  F64,
  type Field,
  INTEGERS,
  type IntType,
  maybeOf,
  PARAM,
  type RecordType,
  recordOf,
  STRING,
  substitute,
  type Type,
  U8,
  UNSIGNED,
} from "../model/types.ts";
import type { Random } from "../random.ts";
import { anyLiteral } from "./literals.ts";

/** How likely a program is to use each feature. */
const FEATURES = {
  floats: 0.35,
  records: 0.5,
  choices: 0.3,
  maybes: 0.3,
  errors: 0.35,
  generics: 0.25,
  drops: 0.2,
  defers: 0.25,
  strings: 0.15,
  constants: 0.25,
  division: 0.6,
  shifts: 0.7,
  matches: 0.5,
  kernels: 0.6,
  library: 0.2,
  math: 0.2,
  recursion: 0.2,
  pressure: 0.2,
  modules: 0.3,
  heap: 0.25,
  defaults: 0.5,
};

/**
 * A `mixed` program has a little of everything, but seldom in the pure form that the deepest optimisations need.
 * `memory` is loops that read, write and call through references to a few records. Each other theme has a file of its
 * name.
 */
export type Theme = "mixed" | "kernels" | "lanes" | "relations" | "memory" | "bytes";

export type Feature = keyof typeof FEATURES;

/** The features that every theme can have. */
const COMMON = ["floats", "division", "shifts", "math", "modules", "heap", "defaults"];

/** Around the widths of vectors and of unrolled loops. */
const LENGTHS = [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 20, 24, 31, 32, 33, 40, 47, 64, 67];
const LANDMARKS = [4, 8, 10, 16, 100, 128, 256, 2 ** 15, 2 ** 16, 2 ** 31, 2 ** 32, 2 ** 53, 2 ** 63];

export class Catalogue {
  readonly random: Random;
  readonly theme: Theme;
  readonly integers: readonly IntType[];
  readonly numbers: readonly Type[];
  /** How likely an index, a slice or a divisor is to be left free to trap. */
  readonly risk: number;
  readonly types: DeclaredType[] = [];
  readonly constants: StmtOf<"let">[] = [];
  /** Every function so far, and those of them that any code may call. */
  readonly functions: Func[] = [];
  readonly callable: Func[] = [];
  private readonly features: ReadonlySet<string>;
  private readonly values: Type[] = [];
  private readonly shared = new Map<string, unknown>();
  private names = 0;

  constructor(random: Random) {
    this.random = random;
    this.theme = random.choose<Theme>(
      [8, () => "mixed"],
      [3, () => "memory"],
      [3, () => "kernels"],
      [4, () => "lanes"],
      [3, () => "relations"],
      [3, () => "bytes"],
    );
    const possible = Object.entries(FEATURES).filter(([name]) => this.theme === "mixed" || COMMON.includes(name));
    this.features = new Set(possible.flatMap(([name, odds]) => (random.chance(odds) ? name : [])));
    const bits = (): number => random.pick([8, 8, 8, 16, 16, 32, 32, 64]);
    const narrow = (width: number): IntType => random.pick(INTEGERS.filter((type) => type.bits === width));
    if (this.theme === "bytes") this.integers = [U8];
    else if (this.isAboutArrays) this.integers = random.list(2, 3, () => narrow(bits()));
    else this.integers = random.list(1, this.theme === "memory" ? 2 : 4, () => random.pick(INTEGERS));
    this.numbers = [...this.integers, ...(this.uses("floats") ? random.list(1, 2, () => random.pick([F32, F64])) : [])];
    this.risk = this.theme === "lanes" ? 0 : random.pick([0, 0, 0, 0.03, 0.1]);
    if (this.uses("choices"))
      this.add({ kind: "enum", name: this.name("Enum"), backing: random.pick(UNSIGNED), cases: random.between(1, 7) });
    for (let iteration = random.between(1, 2); iteration > 0; iteration--) {
      if (this.uses("records")) this.addRecord();
      if (this.uses("choices")) this.addChoice();
    }
    if (this.theme === "memory") this.addRecord();
    if (this.uses("generics")) this.addGenericRecord();
  }

  get isAboutArrays(): boolean {
    return this.theme === "kernels" || this.theme === "lanes";
  }

  uses(feature: Feature): boolean {
    return this.features.has(feature);
  }

  /** `weight` if the program uses the feature, and otherwise 0. */
  weigh(feature: Feature, weight: number): number {
    return this.uses(feature) ? weight : 0;
  }

  name(prefix: string): string {
    return `${prefix}${this.names++}`;
  }

  /** Declares something the first time that it is needed. */
  once<T>(key: string, make: () => T): T {
    if (!this.shared.has(key)) this.shared.set(key, make());
    return this.shared.get(key) as T;
  }

  helper(key: string, make: () => Func): Func {
    return this.once(key, () => {
      const helper = make();
      this.functions.push(helper);
      return helper;
    });
  }

  get records(): RecordType[] {
    return this.values.filter((type) => type.kind === "record");
  }

  /** The records that can have methods: those that are not generic. */
  get owners(): RecordType[] {
    return this.records.filter(({ argument }) => argument === null);
  }

  length(): number {
    if (this.theme === "bytes") return this.random.between(20, 60);
    return this.random.pick(this.isAboutArrays ? LENGTHS.slice(-7) : LENGTHS);
  }

  /** An end of the type's range, or a number near one of the few that this program keeps coming back to. */
  landmark(type: IntType): bigint {
    const { random } = this;
    const own = this.once("landmarks", () => random.list(2, 2, () => BigInt(random.pick(LANDMARKS))));
    return random.pick([type.min, type.max, 0n, ...own, ...own]) + BigInt(random.pick([-2, -1, 0, 0, 0, 1, 2]));
  }

  /** A type that can be copied and holds no view of a variable. A `small` one is meant to be part of another. */
  valueType(small = false): Type {
    const { random } = this;
    return random.choose<Type>(
      [12, () => random.pick(this.numbers)],
      [2, () => (random.chance(0.7) ? BOOL : CHAR)],
      [this.weigh("strings", 2), () => STRING],
      [small ? 0 : this.weigh("strings", 3), () => arrayOf(STRING, random.between(1, 5))],
      [7, () => random.pickOrNull(this.values)],
      [small ? 2 : 4, () => arrayOf(random.pick(this.numbers), small ? random.between(1, 9) : this.length())],
      [small ? 0 : 2, () => arrayOf(this.valueType(true), random.between(1, 5))],
      [this.weigh("maybes", small ? 1 : 3), () => maybeOf(this.valueType(true))],
    );
  }

  private add(type: DeclaredType): void {
    this.types.push(type);
    this.values.push(type);
  }

  private addRecord(): void {
    const { random } = this;
    const layout = random.pick(["", "", "", "", "packed", "extern"] as const);
    const fieldType = (): Type =>
      layout === "" ? this.valueType(true) : random.pick([BOOL, ...(layout === "packed" ? INTEGERS : this.numbers)]);
    const fields = random.list(1, random.pick([2, 4, 10]), (index): Field => {
      const type = fieldType();
      const initial = this.uses("defaults") && random.chance(0.5) ? anyLiteral(random, type) : null;
      return { name: `field${index}`, type, initial: initial?.kind === "literal" ? initial.value : undefined };
    });
    this.add(recordOf(this.name("Record"), fields, layout));
  }

  private addChoice(): void {
    const payloads = this.random.list(1, 5, () => (this.random.chance(0.8) ? this.valueType(true) : null));
    this.add({ kind: "choice", name: this.name("Choice"), payloads });
  }

  private addGenericRecord(): void {
    const types = this.random.shuffled([PARAM, this.random.pick([PARAM, arrayOf(PARAM, 2), this.valueType(true)])]);
    const record = recordOf(
      this.name("Generic"),
      types.map((type, index) => ({ name: `field${index}`, type })),
      "",
      PARAM,
    );
    this.types.push(record);
    this.values.push(...this.random.list(1, 2, () => substitute(record, { item: this.valueType(true) })));
  }
}
