// What a backend gets for a debugger, and that only one which asks for it does.
import { expect, test } from "vitest";
import { BackendRegistry, type Feature, type Module, printModule } from "../../src/backend/index.ts";
import { build } from "../../src/index.ts";

const SOURCE = `type Pair {
    left: u8,
}

pub fn main() -> u8 {
    let pair: Pair = Pair { left: 1 }
    if true {
        let inner: u8 = 2
    }
    let last: u8 = 3
    return last
}
`;

async function given(features: Feature[], profile: string, source = SOURCE) {
  let seen: { module: Module; identity: string } | undefined;
  const registry = new BackendRegistry().register({
    id: "probe",
    formats: [{ name: "txt" }],
    capabilities: { features },
    emit(module, context) {
      seen = { module, identity: context.identity() };
      return "";
    },
  });
  const { diagnostics } = await build({ input: "a.0", files: { "a.0": source }, backend: "probe", registry, profile });
  expect(diagnostics).toEqual([]);
  return seen as NonNullable<typeof seen>;
}

test("a backend with the feature gets each variable with its scope and type", async () => {
  const { debug } = (await given(["debug-variables"], "debug")).module;
  const [{ variables }] = debug?.functions.values() ?? [];
  expect(variables.map(({ name, outer, type }) => [name, outer, debug?.types[type].name])).toEqual([
    ["pair", -1, "Pair"],
    ["inner", 0, "u8"],
    ["last", 0, "u8"],
  ]);
});

test.each<[Feature[], string]>([
  [[], "debug"],
  [["debug-variables"], "dev"],
])("with the features %j under %s, no variable is described or stored", async (features, profile) => {
  const { module } = await given(features, profile);
  expect(module.debug).toBeUndefined();
  expect(printModule(module)).not.toMatch(/slot|store/);
});

test("the name of a field, which no instruction shows, is part of the identity", async () => {
  const sources = [SOURCE, SOURCE, SOURCE.replaceAll("left", "west")];
  const [first, again, renamed] = await Promise.all(sources.map((each) => given(["debug-variables"], "debug", each)));
  expect(again.identity).toBe(first.identity);
  expect(renamed.identity).not.toBe(first.identity);
});
