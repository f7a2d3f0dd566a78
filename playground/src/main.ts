/** The page: it joins the editor, the compiler's worker and the panels. */
import { EditorView } from "@codemirror/view";
import { latestOnly, startCompiler } from "./compiler.ts";
import { byId } from "./dom.ts";
import { download } from "./download.ts";
import { listingState, sourceState } from "./editor.ts";
import { fragmentOf, TOO_LARGE } from "./link.ts";
import { notify } from "./notice.ts";
import { problemsText, showProblems } from "./problems.ts";
import type { SavedProgram } from "./program.ts";
import { Programs } from "./programs.ts";
import type { CompileJob } from "./protocol.ts";
import { Runner } from "./run.ts";
import { createSettings } from "./settings.ts";
import { showSizes } from "./sizes.ts";
import { Tabs } from "./tabs.ts";

const DEBOUNCE_MS = 250;

const compiler = startCompiler(() => notify("The compiler could not be loaded. Reload the page.", { failed: true }));
const editor = new EditorView({ parent: byId("editor") });
const viewer = new EditorView({ parent: byId("listing-panel"), state: listingState("", true) });
const args = byId<HTMLInputElement>("args");
const input = byId<HTMLTextAreaElement>("input");
const runner = new Runner(compiler);
const settings = createSettings(refresh);
const tabs = new Tabs(() => showTab());
const programs = new Programs(open);
let debounceTimer = 0;

const currentProgram = (): SavedProgram => ({
  source: editor.state.doc.toString(),
  args: args.value,
  input: input.value,
});
const currentJob = (): CompileJob => ({ source: editor.state.doc.toString(), ...settings() });

const check = latestOnly(async () => {
  const { doc } = editor.state;
  const problems = await compiler.check(currentJob());
  if (editor.state.doc === doc) showProblems(problems, editor);
});

const showTab = latestOnly(async (isStale) => {
  const tab = tabs.current;
  if (tab === "output") return;
  const panel = byId(tab === "sizes" ? "sizes-panel" : "listing-panel");
  panel.ariaBusy = "true";
  if (tab === "sizes") await showSizes(compiler, currentJob(), isStale);
  else {
    const listed = await compiler.list(currentJob(), tab);
    if (isStale()) return;
    // After an edit, the same part of the listing stays in view.
    const top = panel.dataset.tab === tab ? viewer.scrollDOM.scrollTop : 0;
    viewer.setState(listingState("value" in listed ? listed.value : problemsText(listed.problems), "value" in listed));
    viewer.scrollDOM.scrollTop = top;
    panel.dataset.tab = tab;
  }
  panel.ariaBusy = "false";
});

function refresh(): void {
  check();
  showTab();
}

function save(): void {
  programs.save(currentProgram());
}

function edited(): void {
  save();
  clearTimeout(debounceTimer);
  debounceTimer = window.setTimeout(refresh, DEBOUNCE_MS);
}

function open(program: SavedProgram): void {
  editor.setState(sourceState(program.source, edited));
  editor.scrollDOM.scrollTo(0, 0);
  args.value = program.args;
  input.value = program.input;
  runner.clear();
  refresh();
}

function runOrStop(): void {
  if (runner.isRunning) {
    runner.stop();
    return;
  }
  tabs.select("output");
  byId("results").scrollIntoView({ block: "nearest" });
  runner.start(currentProgram(), settings().profile);
}

async function share(): Promise<void> {
  const fragment = await fragmentOf(currentProgram());
  if (fragment === null) return notify(`This program cannot be shared: ${TOO_LARGE}.`, { failed: true });
  history.replaceState(history.state, "", fragment);
  const code = location.href;
  try {
    await navigator.clipboard.writeText(code);
    notify("Copied a link that holds the source, the arguments and the input.", { code });
  } catch {
    notify("Copy this link. It holds the source, the arguments and the input.", { code });
  }
}

args.oninput = save;
input.oninput = save;
byId("run").onclick = runOrStop;
byId("share").onclick = share;
byId("download").onclick = () => download(compiler, currentJob());
if (/Mac/.test(navigator.userAgent)) byId("run-key").textContent = "⌘ Enter";
// It captures, as the editor has a meaning of its own for these keys.
addEventListener(
  "keydown",
  (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey || event.target === args) || event.isComposing)
      return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) runOrStop();
  },
  { capture: true },
);
programs.openAddress();
