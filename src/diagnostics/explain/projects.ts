/** Explanations of errors in modules, packages, graphs and commands. */
import { type Alternatives, type Examples, entry, example } from "./entry.ts";

/** A package with one dependency, whose own manifest starts with `preface`. */
function depending(details: Alternatives, preface: Alternatives = ["", ""]): Examples {
  return example`
    --- zero.toml
    [package]
    name = "app"
    [targets.cli]
    main = "src/main.0"
    [dependencies]
    shapes = { ${details} }
    --- src/main.0
    pub fn main() -> Void {
    }
    --- shapes/zero.toml
    ${preface}[package]
    name = "shapes"
    version = "1.0.0"
    $ zero check --target linux-x64`;
}

export const PROJECTS = {
  IMP001: entry(
    "There is no such module",
    "No file exists for a 'use'. 'use a.b' looks for a/b.0, then a/b/mod.0.",
    "The search starts in the package's src folder, or in the folder of a lone file. Then 'a' may be a path dependency.",
    example`
      --- shapes.0
      pub const SIDES: i32 = 4
      --- main.0
      use ${["shape_list", "shapes"]}

      pub fn main() -> Void {
      }
      $ zero check main.0`,
  ),
  IMP002: entry(
    "Modules use each other in a cycle",
    "A chain of 'use' leads back to its start.",
    "A module is loaded before those that use it. All loaded modules share one namespace, so the last 'use' is not needed.",
    example`
      --- shapes.0
      ${["use main", "// The names of main.0 are visible here."]}
      --- main.0
      use shapes

      pub fn main() -> Void {
      }
      $ zero check main.0`,
  ),
  IMP003: entry(
    "Two modules declare one public name",
    "Both have a 'pub' declaration of this name.",
    "A package's modules share one namespace, which also holds the 'pub' names of the dependencies that it uses.",
    example`
      --- shapes.0
      pub const SIDES: i32 = 4
      --- main.0
      use shapes

      pub const ${["SIDES", "CORNERS"]}: i32 = 3

      pub fn main() -> Void {
      }
      $ zero check main.0`,
  ),
  PKG001: entry(
    "A dependency's path holds no package",
    "The folder has no zero.toml or zero.json.",
    "The path is relative to the manifest that names it.",
    depending(['path = "lib/shapes"', 'path = "shapes"']),
  ),
  PKG002: entry(
    "Packages depend on each other in a cycle",
    "A chain of path dependencies leads back to its start.",
    "A package must be complete before those that depend on it.",
    depending(['path = "shapes"', 'path = "shapes"'], ['[dependencies]\napp = { path = ".." }\n', ""]),
  ),
  PKG003: entry(
    "A dependency has another version",
    "Its manifest does not have the version asked for, or one package is used at two versions.",
    "Versions must be equal as text: there are no ranges, and nothing is fetched.",
    depending(['path = "shapes", version = "2.0.0"', 'path = "shapes", version = "1.0.0"']),
  ),
  PKG004: entry(
    "A dependency is not for this target",
    "The dependency has a 'targets' list, and the target of this build is not in it.",
    "The list says where the dependency is known to work.",
    depending([
      'path = "shapes", targets = ["darwin-arm64"]',
      'path = "shapes", targets = ["darwin-arm64", "linux-x64"]',
    ]),
  ),
  TAR001: entry(
    "There is no such target",
    "The value of --target is neither a name nor an alias of one.",
    "A guess could give a program for the wrong machine.",
    example`
      --- main.0
      pub fn main() -> Void {
      }
      $ zero check --target ${["linux-x86", "linux-x64"]} main.0`,
  ),
  TAR002: entry(
    "The target lacks a capability",
    "The program uses files, arguments or another service that a target of an installed backend does not offer.",
    "The lack is found when the program is compiled, and not when it runs.",
    example`
      # An installed backend adds the target 'bare', which has no arguments.
      --- main.0
      pub fn main() -> Void {
          let count: usize = std.args.len()
      }
      $ zero check main.0 --target ${["bare", "linux-musl-x64"]}`,
  ),
  BLD002: entry(
    "The command, its input or the manifest is wrong",
    "A flag has an unknown value, a file is missing, unreadable or unwritable, or the manifest is malformed or names no entry file.",
    "Nothing is compiled until it is clear what is asked for.",
    example`
      --- main.0
      pub fn main() -> Void {
      }
      $ zero check ${["mian", "main"]}.0`,
  ),
  BLD003: entry(
    "A flag has been removed",
    "The command has '--emit c' or '--legacy-backend'.",
    "There is no C backend: machine code is written directly, and nothing falls back to C.",
    example`
      --- main.0
      pub fn main() -> Void {
      }
      $ zero build --target linux-musl-x64 --emit ${["c", "exe"]} main.0`,
  ),
  BLD004: entry(
    "The backend cannot build this",
    "The program is valid, but the backend lacks the target, the kind of artifact, a feature or a tool. Under --json, 'backendBlocker' says which.",
    "No backend ever stands in for another, so what you ask for is what you get.",
    example`
      --- main.0
      pub fn main() -> Void {
      }
      $ zero build --backend ${["direct", "llvm"]} --emit llvm-ir main.0`,
  ),
  CGEN004: entry(
    "The compiler or a backend failed",
    "A backend accepted the program and then failed to write it, or the compiler met a fault of its own.",
    "The program is not at fault. Until the fault is mended, another backend or profile may avoid it.",
    example`
      --- main.0
      pub fn main() -> Void {
      }
      # 'faulty' is an installed backend that throws an exception.
      $ zero build --target linux-musl-x64 --backend ${["faulty", "direct"]} main.0`,
  ),
  RGP003: entry(
    "A package's graph cannot be read",
    "Its zero.graph is cut short, damaged or not a graph.",
    "The graph may hold changes that the sources lack, so it is never ignored.",
    example`
      # In a package that has sources and a zero.graph:
      $ echo damaged > zero.graph
      $ ${["", "zero import && "]}zero check`,
  ),
  RGP006: entry(
    "A graph and its sources have both changed",
    "zero.graph was patched after it was written, and the sources were edited too.",
    "Compiling either would lose the changes in the other.",
    example`
      # In a package whose zero.graph was patched:
      $ echo '// edited' >> src/main.0
      $ ${["", "zero import && "]}zero check`,
  ),
  RGP007: entry(
    "A graph belongs to another package",
    "The name and version in zero.graph are not those of the manifest.",
    "The graph may have been copied from elsewhere, or left behind by a rename.",
    example`
      # In a package that has sources and a zero.graph:
      $ sed 's/^name = .*/name = "renamed"/' zero.toml > new.toml && mv new.toml zero.toml
      $ ${["", "zero import && "]}zero check`,
  ),
  RGP008: entry(
    "The sources are newer than the graph",
    "They were edited after zero.graph was written, and ZERO_STALE=fail is set.",
    "That setting is for builds that must use exactly the graph. Without it, the sources are compiled.",
    example`
      # In a package that has sources and a zero.graph:
      $ echo '// edited' >> src/main.0
      $ ${["ZERO_STALE=fail ", ""]}zero check`,
  ),
  RGP009: entry(
    "A binary graph is damaged",
    "The file starts as a binary graph, but is cut short, malformed or not true to its hash.",
    "A part of a program could compile and still do the wrong thing.",
    example`
      # In a package that has sources and a binary zero.graph:
      $ ${["head -c 200", "cat"]} zero.graph > copy.graph
      $ zero check copy.graph`,
  ),
};
