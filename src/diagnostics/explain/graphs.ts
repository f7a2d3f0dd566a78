/** Explanations of the errors of `import`, `export` and `patch`. */
import { type Alternatives, type Examples, entry, example } from "./entry.ts";

function patching(argument: Alternatives): Examples {
  return example`
    $ zero init --template empty
    $ zero patch --op addMain ${argument}`;
}

export const GRAPHS = {
  RGP001: entry(
    "The package has no graph",
    "'zero export' or 'zero verify-projection' was run in a package that has no zero.graph.",
    "Only 'zero import' and 'zero init' create one. The other commands work on the sources alone.",
    example`
      $ zero init
      $ ${["", "zero import && "]}zero export`,
  ),
  RGP002: entry(
    "A package is imported in place",
    "'zero import' of a package was given --out.",
    "It always writes the package's zero.graph. A copy of the graph comes from 'zero dump'.",
    example`
      $ zero init
      $ zero ${["import", "dump"]} --out copy.graph`,
  ),
  RGP004: entry(
    "A store or its sources cannot be written",
    "A file or the lock cannot be written, a path leaves the package, or the store's text is not that of its nodes.",
    "Files are replaced all or none, and only inside the package.",
    example`
      $ zero init --template empty
      $ ${["touch src && ", ""]}zero export`,
  ),
  GPH001: entry(
    "The patch is malformed",
    "Its header, an operation, an attribute or an 'end' is wrong or missing, or Zero text in it does not parse.",
    "A patch is applied whole or not at all. 'zero patch --op help' shows how each operation is written.",
    patching([`--op 'addFunction name=rest'`, `--op 'addFunction name="rest"'`]),
  ),
  GPH002: entry(
    "The graph does not have the expected hash",
    "The program has changed since the hash was read.",
    "A patch that was made for one program could do harm to another.",
    patching([
      "--expect-graph-hash graph:0123456789abcdef",
      `--expect-graph-hash "$(zero query | sed -n 's/^hash: //p')"`,
    ]),
  ),
  GPH003: entry(
    "A value in the patch is bad or ambiguous",
    "A name, type, kind or literal is none, a handle or a text names several places, or a node is of the wrong kind.",
    "A patch never guesses what is meant.",
    patching([`--op 'addFunction name="take rest"'`, `--op 'addFunction name="takeRest"'`]),
  ),
  GPH004: entry(
    "The patch names something that is not there",
    "There is no such node, function, constant, test, module or text.",
    "Each operation sees the program as those before it have left it.",
    patching([`--op 'addCheckWrite fn="mian" text="hi"'`, `--op 'addCheckWrite fn="main" text="hi"'`]),
  ),
  GPH005: entry(
    "The patch conflicts with the program",
    "An 'expect' does not hold, or a name, a label, an id or an order is taken.",
    "An operation that adds never replaces, and one that expects changes only what was seen.",
    patching([`--op 'addFunction name="main"'`, `--op 'addFunction name="rest"'`]),
  ),
  GPH006: entry(
    "The patched graph is no program",
    "After the last operation a node lacks a child that it needs, or has one that it cannot have.",
    "Every graph that is saved can be written as Zero.",
    example`
      $ zero init --template empty
      $ module=$(zero query --find Module | grep -o '#mod_[0-9a-f]*')
      $ constant="insert node=\"#top\" kind=\"Const\" name=\"top\" parent=\"$module\" edge=\"const\""
      $ zero patch --op "$constant"${["", ` --op 'setConst name="top" value="9"'`]}`,
  ),
};
