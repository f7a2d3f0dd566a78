/** Prints the results of the authoring commands, but for `patch`. Each gives the exit status. */
import { existsSync } from "node:fs";
import { clean as cleanFolders } from "../../authoring/clean.ts";
import { dumpReport, identityFacts, savedAt, validateReport } from "../../authoring/dump.ts";
import { init as initPackage } from "../../authoring/init.ts";
import { depthOf, Query } from "../../authoring/query/query.ts";
import { queryLines } from "../../authoring/query/text.ts";
import { type Mode, repository as runRepository } from "../../authoring/repository.ts";
import { getSkill, listSkills, SKILL_NAMES } from "../../authoring/skills.ts";
import { textArtifact, writeArtifact } from "../../authoring/store/artifact.ts";
import { locate } from "../../authoring/store/input.ts";
import { chooseEncoding } from "../../authoring/store/package.ts";
import { openProgram, readProgram, type Snapshot } from "../../authoring/store/snapshot.ts";
import { requireValid } from "../../authoring/store/sources.ts";
import { requireViewOptions, view as viewText } from "../../authoring/view.ts";
import { decodeBytes } from "../../diagnostics/display.ts";
import { Failure, fail } from "../../driver/failure.ts";
import { failureReport } from "../../reports/failure.ts";
import type { RepositoryReport, SkillsReport, ViewReport } from "../../reports/schemas/graph.ts";
import { printDiagnostics } from "../diagnostics.ts";
import { print, printJson, printLines, table } from "../output.ts";
import type { AuthoringFlags, AuthoringInvocation } from "./flags.ts";

export function init({ input, flags, session }: AuthoringInvocation): number {
  const report = initPackage(input, flags, session);
  const lines = [
    flags.template === undefined || report.template === "empty" ? "graph project init ok" : "graph template init ok",
    `template: ${report.template}`,
    ...report.writes.map((path) => `wrote: ${path}`),
    `next: ${report.next.join(" && ")}`,
  ];
  if (flags.json) printJson(report);
  else printLines(lines);
  return 0;
}

export function repository(mode: Mode): (invocation: AuthoringInvocation) => number {
  return ({ input, flags, session }) => {
    const resolved = locate(input, session);
    if (mode === "import" && resolved.kind !== "package")
      return importFile(readProgram(resolved, session), { flags, session });
    const { report, diagnostics } = runRepository(mode, resolved, flags, session);
    if (flags.json) printJson(report);
    else if (!report.ok) printDiagnostics(diagnostics, input, false);
    else if (mode === "status") printLines(statusLines(report));
    else printLines([`repository graph ${mode} ok`, ...(report.changedPaths ?? []).map((path) => `wrote: ${path}`)]);
    return report.ok ? 0 : 1;
  };
}

function statusLines({ repositoryGraph: facts, store, repairCommands }: RepositoryReport): string[] {
  return [
    `repository graph status: ${facts.projectionState}`,
    `root: ${facts.root}`,
    `store: ${facts.storePath}`,
    ...(store === undefined ? [] : [`store format: ${store.encoding}`]),
    `store valid: ${facts.storeValid}`,
    `projection validity: ${facts.projectionValidity}`,
    ...(store === undefined ? [] : [`graph hash: ${store.graphHash}`]),
    ...(repairCommands.length === 0 ? [] : [`next: ${repairCommands.join(", or ")}`]),
  ];
}

function importFile(snapshot: Snapshot, { flags, session }: Pick<AuthoringInvocation, "flags" | "session">): number {
  if (snapshot.project !== undefined) requireValid(snapshot.project, session);
  const { artifact, ...report } = validateReport(snapshot, flags.out);
  emitGraph(snapshot, flags);
  if (flags.json) printJson({ ...report, sourceFile: artifact });
  return 0;
}

function saveGraph(snapshot: Snapshot, { out, format }: AuthoringFlags): void {
  const encoding = chooseEncoding(format);
  if (out !== undefined) writeArtifact(snapshot, out, encoding);
}

function emitGraph(snapshot: Snapshot, flags: AuthoringFlags): void {
  saveGraph(snapshot, flags);
  if (flags.out !== undefined || flags.json) return;
  if (flags.format === "binary") fail("BLD002", "a binary graph is not printed", { help: "name a file with --out" });
  print(textArtifact(snapshot));
}

export function dump({ input, flags, session }: AuthoringInvocation): number {
  const snapshot = openProgram(locate(input, session), session);
  emitGraph(snapshot, flags);
  if (flags.json) printJson(dumpReport(snapshot));
  return 0;
}

export function validate({ input, flags, session }: AuthoringInvocation): number {
  const snapshot = readProgram(locate(input, session), session);
  saveGraph(snapshot, flags);
  if (flags.json) printJson(validateReport(snapshot, flags.out));
  else printLines(["program graph ok"]);
  return 0;
}

export function view({ input, flags, session }: AuthoringInvocation): number {
  requireViewOptions(flags);
  const snapshot = openProgram(locate(input, session), session);
  const text = viewText(snapshot, flags);
  if (flags.json) {
    const facts = { artifact: snapshot.path, ...identityFacts(snapshot), saved: savedAt(flags.out) };
    printJson({ schemaVersion: 1, ok: true, ...facts, view: decodeBytes(text) } satisfies ViewReport);
  } else if (flags.out === undefined) print(Buffer.from(text, "latin1"));
  return 0;
}

export function query({ operands, flags, session }: AuthoringInvocation): number {
  if (flags.out !== undefined) fail("BLD002", "'zero query' writes no file", { help: "drop --out" });
  depthOf(flags);
  // A word that looks like a path, or that comes beside --find, was meant as one.
  const mayBeWord = (text: string): boolean =>
    flags.find === undefined && !/[/\\].|\.(?:0|toml|json|\S*graph)$/.test(text);
  const word = operands.findLast((text) => !existsSync(text) && mayBeWord(text));
  const inputs = operands.filter((text) => text !== word);
  if (inputs.length > 1) fail("BLD002", `'zero query' takes one input, but got '${inputs[0]}' and '${inputs[1]}'`);
  const snapshot = openProgram(locate(inputs[0] ?? ".", session), session);
  const asked = new Query(snapshot, { ...flags, find: flags.find ?? word });
  if (flags.json) printJson(asked.report());
  else printLines(queryLines(asked, snapshot, flags));
  return 0;
}

export function clean({ flags, operands }: AuthoringInvocation): number {
  if (operands.some((path) => path !== "."))
    fail("BLD002", "'zero clean' works in the current folder, and takes no input");
  const removed = cleanFolders(flags.all ?? false);
  printLines(removed.length === 0 ? ["nothing to clean"] : ["removed:", ...removed]);
  return 0;
}

export function skills({ operands: [action = "list", ...names], flags }: AuthoringInvocation): number {
  let data: SkillsReport["data"];
  try {
    const wanted = flags.all ? SKILL_NAMES : names;
    if (action === "list" ? names.length > 0 : action !== "get" || wanted.length === 0) {
      fail("BLD002", "write 'zero skills list' or 'zero skills get NAME'", {
        expected: `a NAME of ${SKILL_NAMES.join(", ")}`,
      });
    }
    data = action === "list" ? listSkills() : wanted.map((name) => getSkill(name, flags));
  } catch (error) {
    if (!(error instanceof Failure && flags.json)) throw error;
    const failure = failureReport(error.diagnostics, ".");
    printJson({ ...failure, success: false, data: [], error: error.message } satisfies SkillsReport);
    return 1;
  }
  if (flags.json) printJson({ schemaVersion: 1, ok: true, success: true, data } satisfies SkillsReport);
  else if (action === "get") print(data.map(({ content }) => content).join("\n"));
  else
    printLines([
      ...table(data.map(({ name, description }) => [name, description])),
      "",
      "'zero skills get NAME' prints one.",
    ]);
  return 0;
}
