/** The files of a new package. */
import { stringify as stringifyToml } from "smol-toml";

export const TEMPLATE_NAMES = ["cli", "lib", "package", "empty"] as const;
export const MANIFEST_KINDS = ["toml", "json"] as const;

export type TemplateName = (typeof TEMPLATE_NAMES)[number];
export type ManifestKind = (typeof MANIFEST_KINDS)[number];

export interface Template {
  readonly main: string;
  /** What to run in the new package. */
  readonly commands: readonly string[];
  readonly sources: Readonly<Record<string, string>>;
}

const CLI_MAIN = `use lib

pub fn main(world: World) -> Void raises {
    check world.out.write(greeting())
}
`;

const CLI_LIB = `pub fn greeting() -> String {
    return "hello from zero\\n"
}

test "the greeting is a whole line" {
    let text: String = greeting()
    expect text[std.mem.len(text) - 1] == '\\n' as u8
}
`;

const MATH = `pub fn clamp(value: i32, low: i32, high: i32) -> i32 {
    if value < low {
        return low
    }
    if value > high {
        return high
    }
    return value
}

test "clamp keeps a value within its bounds" {
    expect clamp(-5, 0, 10) == 0
    expect clamp(5, 0, 10) == 5
    expect clamp(15, 0, 10) == 10
}
`;

const PACKAGE_MAIN = `use model

pub fn main(world: World) -> Void raises {
    var tank: Tank = Tank { capacity: 10 }
    tank.fill(25)
    if tank.level == tank.capacity {
        check world.out.write("the tank is full\\n")
    }
}
`;

const PACKAGE_MODEL = `use math

pub type Tank {
    capacity: i32,
    level: i32 = 0,

    fn fill(self: mutref<Self>, amount: i32) -> Void {
        self.level = clamp(self.level + amount, 0, self.capacity)
    }
}
`;

const PROGRAM = { main: "src/main.0", commands: ["zero test", "zero run", "zero build"] };

export const TEMPLATES: Readonly<Record<TemplateName, Template>> = {
  cli: { ...PROGRAM, sources: { "src/main.0": CLI_MAIN, "src/lib.0": CLI_LIB } },
  lib: { main: "src/lib.0", commands: ["zero check", "zero test"], sources: { "src/lib.0": MATH } },
  package: { ...PROGRAM, sources: { "src/main.0": PACKAGE_MAIN, "src/math.0": MATH, "src/model.0": PACKAGE_MODEL } },
  empty: { main: "src/main.0", commands: ["zero patch --op addMain", "zero run"], sources: { "src/main.0": "" } },
};

export function manifestText(name: string, { main }: Template, kind: ManifestKind): string {
  const manifest = { package: { name, version: "0.1.0", license: "MIT" }, targets: { cli: { kind: "exe", main } } };
  const text = kind === "toml" ? stringifyToml(manifest) : JSON.stringify(manifest, null, 2);
  return `${text.trimEnd()}\n`;
}

/** Files that a folder may well have already. */
export function optionalFiles(name: string, { commands }: Template): Record<string, string> {
  return { "README.md": `# ${name}\n\n\`\`\`sh\n${commands.join("\n")}\n\`\`\`\n`, ".gitignore": ".zero/\n" };
}
