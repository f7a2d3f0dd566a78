/**
 * Which program is open. Examples and links never change: the first edit of one starts a saved edit of its own, so
 * opening something destroys nothing. The tab's history entry names the open one, which is how a reload finds it.
 */
import { byId, element } from "./dom.ts";
import { EXAMPLES } from "./examples.ts";
import { programOf } from "./link.ts";
import { closeNotice, notify } from "./notice.ts";
import { parseProgram, type SavedProgram, type TitledProgram } from "./program.ts";
import { recall, remember, rememberedKeys } from "./storage.ts";

/** A saved edit's key is this and the time at which it began. An example's key is its title. */
const EDIT = "edit:";
const LINK = "link";
const LAST_OPENED = "last";

function find(key: string): TitledProgram | undefined {
  if (!key.startsWith(EDIT)) return EXAMPLES.find(({ title }) => title === key);
  try {
    const json = recall(key) ?? "";
    return { ...parseProgram(json), title: String(JSON.parse(json).title) };
  } catch {
    return undefined;
  }
}

function editOptions(): HTMLOptionElement[] {
  const keys = rememberedKeys().filter((key) => key.startsWith(EDIT));
  return keys
    .sort()
    .reverse()
    .flatMap((key) => {
      const began = new Date(Number(key.slice(EDIT.length)));
      const time = began.toLocaleString(undefined, {
        month: "short",
        day: "numeric",
        hour: "numeric",
        minute: "numeric",
      });
      const edit = find(key);
      return edit === undefined ? [] : new Option(`${edit.title} (${time})`, key);
    });
}

export class Programs {
  private readonly picker = byId<HTMLSelectElement>("programs");
  private readonly show: (program: SavedProgram) => void;
  private key = "";
  private title = "";
  /** What storage held for the open edit when this tab last saw it. */
  private stored: string | null = null;

  constructor(show: (program: SavedProgram) => void) {
    this.show = show;
    this.picker.onchange = () => {
      closeNotice();
      this.openFirstOf(this.picker.value, this.key);
    };
    byId("delete").onclick = () => this.delete();
    addEventListener("popstate", () => this.openAddress());
    addEventListener("storage", () => this.list());
  }

  async openAddress(): Promise<void> {
    const { hash } = location;
    const known = typeof history.state === "string" && find(history.state) !== undefined;
    if (hash === "" || known) return this.openFirstOf(history.state, recall(LAST_OPENED));
    const program = await programOf(hash);
    if (location.hash !== hash) return;
    if (typeof program === "string") {
      if (this.key === "") this.openFirstOf(recall(LAST_OPENED));
      else if (this.key !== LINK) this.enter(this.key);
      return notify(`The link could not be opened: ${program}.`, { failed: true });
    }
    this.open(LINK, { ...program, title: "Shared program" });
    if (editOptions().length === 0) closeNotice();
    else notify("This program came from the link. Your own edits are kept, in the list of programs.");
  }

  save(program: SavedProgram): void {
    // If another tab has changed or deleted this edit, each keeps its own.
    const isOwn = this.key.startsWith(EDIT) && recall(this.key) === this.stored;
    const key = isOwn ? this.key : EDIT + Date.now();
    const json = JSON.stringify({ ...program, title: this.title });
    if (!remember(key, json)) {
      notify("This edit is not saved: the browser's storage is full or turned off. Share makes a link that holds it.", {
        failed: true,
      });
      return;
    }
    this.stored = json;
    if (!isOwn || location.hash !== "") this.enter(key);
  }

  private openFirstOf(...keys: unknown[]): void {
    const key = keys.find((each): each is string => typeof each === "string" && find(each) !== undefined);
    this.open(key ?? EXAMPLES[0].title, find(key ?? "") ?? EXAMPLES[0]);
  }

  private open(key: string, program: TitledProgram): void {
    this.title = program.title;
    this.stored = recall(key);
    this.enter(key);
    this.show(program);
  }

  private enter(key: string): void {
    this.key = key;
    if (key !== LINK) {
      history.replaceState(key, "", location.pathname + location.search);
      remember(LAST_OPENED, key);
    }
    this.list();
  }

  private list(): void {
    const group = (label: string, options: HTMLOptionElement[]): HTMLElement[] =>
      options.length === 0 ? [] : [Object.assign(element("optgroup", "", ...options), { label })];
    const examples = EXAMPLES.map(({ title }) => new Option(title));
    this.picker.replaceChildren(
      ...(this.key === LINK ? [new Option(this.title, LINK)] : []),
      ...group("Examples", examples),
      ...group("Your edits", editOptions()),
    );
    this.picker.value = this.key;
    byId("delete").hidden = !this.key.startsWith(EDIT);
  }

  private delete(): void {
    if (!confirm("Delete this edit? It cannot be brought back.")) return;
    remember(this.key, null);
    this.openFirstOf(this.title);
    this.picker.focus();
  }
}
