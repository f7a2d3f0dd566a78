/**
 * The standard library. A module's types and constants are parsed when something first names it, a function's
 * signature when that is named, and a body when it is checked. `std/README.md` has the conventions.
 */
import type { TextFile } from "../../diagnostics/source.ts";
import type { Block, Module } from "../../syntax/ast.ts";
import { type Outline, parseBody, parseOutline, parseSkipped } from "../../syntax/parser.ts";
import type { CheckContext } from "../context.ts";
import { Namespace } from "./namespace.ts";
import type { FunctionSymbol, TypeSymbol } from "./symbols.ts";

/** The module of each predeclared type, so that naming one parses no other module. */
const PREDECLARED: ReadonlyMap<string, string> = new Map(
  Object.entries({
    _opaque: "WorldStream Alloc Env Args Clock Rand Proc",
    collections: "FixedSet FixedDeque FixedRingBuffer FixedMap",
    csv: "CsvCursor",
    fs: "Fs File FsError DirCursor EntryKind",
    http: "HttpMethod HttpClient HttpServer HttpResult HttpError HttpHeaderValue",
    io: "BufferedReader BufferedWriter FixedReader FixedWriter",
    json: "JsonDoc JsonCursor",
    list: "List",
    map: "Map Hasher",
    mem: "ByteBuf NullAlloc FixedBufAlloc PageAlloc GeneralAlloc Vec",
    net: "Address Net Conn Listener",
    proc: "ProcStatus ProcChild",
    rand: "RandSource",
    stream: "StreamWriter StreamReader",
    text: "Text",
    time: "Duration",
    toml: "TomlCursor",
  }).flatMap(([module, names]) => names.split(" ").map((name) => [name, module] as const)),
);

/** The library's enums whose cases a program can name. The others are opaque. */
export const OPEN_ENUMS: ReadonlySet<string> = new Set(["FsError", "EntryKind"]);

const PUBLIC_MODULES: readonly string[] = (
  "args ascii cli codec collections crypto csv diag env fmt fs http inet io json list log map math mem net parse " +
  "path proc pty rand regex search sort str stream term testing text time toml unicode url"
).split(" ");

/** A process that checks many programs with the same files parses each once. */
const OUTLINES = new WeakMap<TextFile, Outline>();
const FUNCTIONS = new WeakMap<object, Module>();
const BODIES = new WeakMap<Block, Block>();

export class Library {
  private readonly context: CheckContext;
  private readonly modules = new Map<string, Namespace | null>();
  private readonly capabilities = new Map<FunctionSymbol, string>();

  constructor(context: CheckContext) {
    this.context = context;
  }

  module(name: string): Namespace | null {
    let space = this.modules.get(name);
    if (space === undefined) {
      const { context } = this;
      const files = context.options.library(name);
      space = files && new Namespace(context, name);
      this.modules.set(name, space);
      for (const file of files ?? []) this.declare(file, space as Namespace);
    }
    return space;
  }

  private declare(file: TextFile, space: Namespace): void {
    const { diagnostics } = this.context;
    const outline = OUTLINES.get(file) ?? parseOutline(file, diagnostics);
    OUTLINES.set(file, outline);
    space.declare(outline);
    for (const skipped of outline.skipped) {
      const declare = (): void => {
        const parsed = FUNCTIONS.get(skipped) ?? parseSkipped(file, skipped, this.context.diagnostics);
        FUNCTIONS.set(skipped, parsed);
        space.declare(parsed);
      };
      // A second function of one name is declared at once, which reports it.
      if (space.functions.has(skipped.name)) declare();
      else space.functions.defer(skipped.name, declare);
    }
  }

  /** The statements of a body that its module's outline has left out. */
  body(outline: Block): Block {
    const block = BODIES.get(outline) ?? parseBody(outline, this.context.diagnostics);
    BODIES.set(outline, block);
    return block;
  }

  publicModules(): readonly string[] {
    return PUBLIC_MODULES;
  }

  isPublicModule(name: string): boolean {
    return PUBLIC_MODULES.includes(name);
  }

  predeclared(name: string): TypeSymbol | undefined {
    const module = PREDECLARED.get(name);
    return module === undefined ? undefined : this.module(module)?.types.get(name);
  }

  predeclaredNames(): Iterable<string> {
    return PREDECLARED.keys();
  }

  capabilityOf(func: FunctionSymbol): string {
    let label = this.capabilities.get(func);
    if (label === undefined) {
      label = readCapability(func.range.file.text ?? "", func.range.start);
      this.capabilities.set(func, label);
    }
    return label;
  }
}

/** The label in the doc comment of the declaration at `start`, or else that of its file. */
function readCapability(text: string, start: number): string {
  for (let end = text.lastIndexOf("\n", start); end > 0; ) {
    const before = text.lastIndexOf("\n", end - 1);
    const comment = /^ *\/\/\/(?: capability: (\w+))?/.exec(text.slice(before + 1, end));
    if (comment === null) break;
    if (comment[1] !== undefined) return comment[1];
    end = before;
  }
  return /^\/\/ capability: (\w+)/m.exec(text)?.[1] ?? "none";
}
