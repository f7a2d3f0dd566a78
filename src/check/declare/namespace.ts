/** The top-level names of one package, with those that it imports, or of one library module. */
import type * as ast from "../../syntax/ast.ts";
import type { CheckContext, Details } from "../context.ts";
import type { Implementation } from "../program.ts";
import { didYouMean } from "../wording.ts";
import { type CImport, importHeader, isSameImport } from "./c-imports.ts";
import { LazyMap } from "./lazy-map.ts";
import {
  AliasSymbol,
  ChoiceSymbol,
  ConstantSymbol,
  EnumSymbol,
  FunctionSymbol,
  InterfaceSymbol,
  RecordSymbol,
  type TypeSymbol,
} from "./symbols.ts";

/** In the library, the methods of these interfaces are functions of the module. */
const BODILESS: ReadonlyMap<string, Implementation> = new Map([
  ["Intrinsics", "intrinsic"],
  ["Runtime", "runtime"],
  ["Imports", "import"],
]);

type NamespaceMember = FunctionSymbol | ConstantSymbol | TypeSymbol;

export class Namespace {
  readonly context: CheckContext;
  /** Null for a package. */
  readonly module: string | null;
  readonly functions = new LazyMap<FunctionSymbol>();
  readonly constants = new Map<string, ConstantSymbol>();
  readonly types = new Map<string, TypeSymbol>();
  readonly cImports = new Map<string, CImport>();
  readonly tests: { readonly label: string; readonly func: FunctionSymbol }[] = [];
  /** Functions that lost their name to an earlier one. They are still checked. */
  readonly repeated: FunctionSymbol[] = [];
  /** The internal modules whose public types and constants a library module can name. */
  private readonly imports: string[] = [];
  /** The names that its dependencies keep to themselves, each with that of its dependency. */
  private readonly withheld = new Map<string, string>();

  constructor(context: CheckContext, module: string | null) {
    this.context = context;
    this.module = module;
  }

  declare(module: ast.Module): void {
    for (const node of module.decls) {
      if (node.kind === "use") this.use(node);
      else if (node.kind === "test") {
        const func = new FunctionSymbol(testFunction(node, this.tests.length), this, "source", null);
        this.tests.push({ label: node.label, func });
      } else this.declareItem(node);
    }
  }

  /** Makes the `pub` names of a dependency visible. The package's own are declared by now, and win. */
  import({ use, modules }: ast.Import, from: Namespace): void {
    const files = new Set(modules.map(({ file }) => file));
    const take = <T extends NamespaceMember>(names: Map<string, T>, theirs: ReadonlyMap<string, T>): void => {
      for (const symbol of from.own(theirs)) {
        const { node, name } = symbol;
        const first = names.get(name);
        if (!files.has(node.file) || first?.space === this || (node.kind === "function" && name === "main")) continue;
        if (!node.isPublic) this.withheld.set(name, use.path[0]);
        else if (first === undefined) names.set(name, symbol);
        else {
          this.context.report("IMP003", use, `'${name}' is public in two dependencies`, {
            related: [first, symbol].map((each) => ({ range: each.node.name, message: "it is declared here" })),
            help: "rename one of them, or use only those modules of the dependency that you need",
          });
        }
      }
    };
    take(this.functions, from.functions);
    take(this.constants, from.constants);
    take(this.types, from.types);
  }

  /** Those of a table that were declared here, and not imported. */
  own<T extends NamespaceMember>(names: ReadonlyMap<string, T>): T[] {
    return [...names.values()].filter(({ space }) => space === this);
  }

  /** The help for a name that is not visible. */
  suggest(name: string, candidates: Iterable<string>, otherwise?: string): Details {
    const dependency = this.withheld.get(name);
    if (dependency === undefined) return didYouMean(name, candidates, otherwise);
    return { unknown: name, help: `the dependency '${dependency}' has a '${name}', but it is not 'pub'` };
  }

  findType(name: string): TypeSymbol | undefined {
    const own = this.types.get(name);
    if (own !== undefined) return own;
    const { library } = this.context;
    for (const module of this.imports) {
      const found = library.module(module)?.types.get(name);
      if (found?.node.isPublic) return found;
    }
    // The package's own type of that name would win.
    return this.module === null && this.context.damage.isLost(name) ? undefined : library.predeclared(name);
  }

  findConstant(name: string): ConstantSymbol | undefined {
    const own = this.constants.get(name);
    if (own !== undefined) return own;
    for (const module of this.imports) {
      const found = this.context.library.module(module)?.constants.get(name);
      if (found?.node.isPublic) return found;
    }
    return undefined;
  }

  typeNames(): string[] {
    return [...this.types.keys(), ...this.context.library.predeclaredNames()];
  }

  /** Every function, method and test that has a body. */
  bodies(): FunctionSymbol[] {
    const methods = this.own(this.types).flatMap((type) => (type.kind === "record" ? [...type.methods.values()] : []));
    const all = [...this.own(this.functions), ...this.repeated, ...methods, ...this.tests.map((test) => test.func)];
    return all.filter((func) => func.implementation === "source");
  }

  /** The project's loader has followed every `use` but those of the library. */
  private use(node: ast.UseDecl): void {
    const [first, name] = node.path;
    if (first !== "std") return;
    const { library } = this.context;
    if (this.module !== null) this.imports.push(name);
    else if (node.path.length !== 2 || !library.isPublicModule(name)) {
      this.context.report("IMP001", node, `there is no library module '${node.path.join(".")}'`, {
        ...didYouMean(name ?? "", library.publicModules(), "name one module, as in 'use std.mem'"),
      });
    }
  }

  private declareItem(node: ast.Item): void {
    if (node.name.text.startsWith("__zero_")) {
      this.context.report("NAM004", node.name, "names that start with '__zero_' are reserved for the compiler");
    }
    const bodiless = this.module === null ? undefined : BODILESS.get(node.name.text);
    if (node.kind === "function") {
      const func = new FunctionSymbol(node, this, "source", null);
      if (!this.add(this.functions, func)) this.repeated.push(func);
    } else if (node.kind === "const") this.add(this.constants, new ConstantSymbol(node, this));
    else if (node.kind === "cImport") this.importC(importHeader(node, this.context));
    else if (node.kind === "interface" && bodiless !== undefined) {
      for (const method of node.methods) {
        this.add(this.functions, new FunctionSymbol({ ...method, isPublic: true }, this, bodiless, null));
      }
    } else this.add(this.types, typeSymbol(node, this));
  }

  private add<T extends { readonly node: ast.Item }>(names: Map<string, T>, symbol: T): boolean {
    const { node } = symbol;
    const first = names.get(node.name.text)?.node;
    if (first === undefined) {
      names.set(node.name.text, symbol);
      return true;
    }
    const exportedTwice = first.file !== node.file && first.isPublic && node.isPublic;
    const code = exportedTwice ? "IMP003" : first.kind === "alias" && node.kind === "alias" ? "TYP026" : "NAM004";
    this.context.report(code, node.name, `'${node.name.text}' is declared twice`, {
      related: [{ range: first.name, message: "the first declaration is here" }],
      help: first.file === node.file ? "rename one of them" : "rename one of them: all modules share one namespace",
    });
    return false;
  }

  private importC(imported: CImport): void {
    const first = this.cImports.get(imported.node.name.text);
    if (first === undefined || !isSameImport(first, imported)) this.add(this.cImports, imported);
  }
}

function typeSymbol(node: TypeSymbol["node"], space: Namespace): TypeSymbol {
  switch (node.kind) {
    case "record":
      return new RecordSymbol(node, space);
    case "enum":
      return new EnumSymbol(node, space);
    case "choice":
      return new ChoiceSymbol(node, space);
    case "alias":
      return new AliasSymbol(node, space);
    case "interface":
      return new InterfaceSymbol(node, space);
  }
}

/** A test is a function that may raise any error. No program can spell its name. */
function testFunction({ file, start, end, body }: ast.TestDecl, index: number): ast.FunctionDecl {
  const range = { file, start, end };
  return {
    ...range,
    kind: "function",
    name: { ...range, text: `test.${index}` },
    isPublic: false,
    isExportC: false,
    generics: [],
    params: [],
    result: { ...range, kind: "namedType", name: "Void", args: null },
    raises: { ...range, errors: null },
    body,
  };
}
