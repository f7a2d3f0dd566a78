/** `skills`: the manual, for agents. A skill is one or more of its pages, so nothing is written twice. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fail } from "../backend/failure.ts";
import { CODES, explain } from "../diagnostics/explain/index.ts";
import { ROOT } from "../host/root.ts";
import type { SkillsReport } from "../reports/schemas/graph.ts";
import { helpOnName } from "./view.ts";

type Skill = SkillsReport["data"][number];

interface SkillSource {
  readonly description: string;
  /** Under `docs`. After a `#`, the heading of the one section that is meant. */
  readonly pages: readonly string[];
}

const SKILLS: Readonly<Record<string, SkillSource>> = {
  zero: {
    description: "Zero from an empty folder to a tested program, and the other skills",
    pages: ["getting-started.md"],
  },
  agent: { description: "the loop of reading, patching and testing, in few tokens", pages: ["agents.md"] },
  language: {
    description: "syntax, types, errors and ownership, with this compiler's additions",
    pages: ["language.md"],
  },
  graph: {
    description: "zero.graph: import, export, view, query and every patch operation",
    pages: ["graphs.md", "patches.md"],
  },
  stdlib: {
    description: "the standard library's modules; --topic std.NAME gives one's functions",
    pages: ["std/README.md"],
  },
  packages: { description: "manifests, modules and dependencies", pages: ["projects.md", "library-packages.md"] },
  builds: { description: "commands, profiles, targets and backends", pages: ["commands.md", "backends.md"] },
  testing: {
    description: "test blocks and zero test",
    pages: ["getting-started.md#A package with tests", "commands.md#`zero test`"],
  },
  diagnostics: {
    description: "reading an error, and every code",
    pages: ["getting-started.md#Errors", "commands.md#Exit status"],
  },
};

export const SKILL_NAMES: readonly string[] = Object.keys(SKILLS);

export function listSkills(): Skill[] {
  return SKILL_NAMES.map((name) => ({ name, description: SKILLS[name].description }));
}

export interface SkillOptions {
  readonly topic?: string;
  /** For `stdlib`, every module after the index. */
  readonly full?: boolean;
}

export function getSkill(name: string, { topic, full }: SkillOptions): Skill {
  if (!Object.hasOwn(SKILLS, name))
    fail("BLD002", `there is no skill '${name}'`, { help: helpOnName(name, SKILL_NAMES) });
  const { description, pages } = SKILLS[name];
  const whole = [...pages.map(readPage), ...appendix(name, full)].join("\n");
  if (topic === undefined) return { name, description, content: whole };
  return { name, description, topic, content: name === "stdlib" ? readModule(topic) : findSection(whole, topic, name) };
}

/** What no page holds, as it is made from the compiler's own tables. */
function appendix(name: string, full: boolean | undefined): string[] {
  if (name === "zero") {
    const rows = listSkills().map((skill) => `| \`zero skills get ${skill.name}\` | ${skill.description} |\n`);
    return [`## Skills\n\n| Command | What it covers |\n| --- | --- |\n${rows.join("")}`];
  }
  if (name === "diagnostics") {
    const rows = CODES.toSorted().map((code) => `| ${code} | ${explain(code).title} |\n`);
    return [`## Codes\n\n\`zero explain CODE\` tells more.\n\n| Code | Meaning |\n| --- | --- |\n${rows.join("")}`];
  }
  if (name !== "stdlib") return [];
  return full
    ? libraryModules().map(readModule)
    : ["`zero skills get stdlib --topic std.NAME` prints a module's functions.\n"];
}

function readPage(page: string): string {
  const [file, heading] = page.split("#");
  const text = readFileSync(join(ROOT, "docs", file), "utf8")
    .replaceAll("\r\n", "\n")
    .replace(/^<!--.*-->\n+/, "");
  return heading === undefined ? text : findSection(text, heading, file);
}

function libraryModules(): string[] {
  const files = readdirSync(join(ROOT, "docs", "std")).filter((file) => file !== "README.md");
  return files.map((file) => `std.${file.replace(/\.md$/, "")}`).sort();
}

function readModule(topic: string): string {
  const name = /^(?:std\.)?([a-z]\w*)(?:\.\w+)?$/.exec(topic)?.[1];
  if (name !== undefined && existsSync(join(ROOT, "docs", "std", `${name}.md`))) return readPage(`std/${name}.md`);
  fail("BLD002", `the standard library has no module '${topic}'`, {
    expected: `one of ${libraryModules().join(", ")}`,
  });
}

/** From the first heading that is the topic, or else contains it, to the next that is not below it. */
function findSection(text: string, topic: string, where: string): string {
  const headings = [...text.matchAll(/^```[\s\S]*?^```$|^(#+) (.*)$/gm)].filter((match) => match[1] !== undefined);
  const wanted = topic.toLowerCase();
  const titles = headings.map((heading) => heading[2].toLowerCase());
  const first = titles.includes(wanted) ? titles.indexOf(wanted) : titles.findIndex((title) => title.includes(wanted));
  if (first < 0) {
    fail("BLD002", `'${where}' has no section '${topic}'`, {
      expected: `one of ${headings.map((each) => each[2]).join(", ")}`,
    });
  }
  const next = headings.slice(first + 1).find((heading) => heading[1].length <= headings[first][1].length);
  return `${text.slice(headings[first].index, next?.index).trimEnd()}\n`;
}
