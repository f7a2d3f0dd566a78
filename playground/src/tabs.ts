/** The tabs of the results, with the keys of the ARIA pattern: the arrows, Home and End. */
import { byId } from "./dom.ts";

const NAMES = ["output", "lowered", "optimized", "llvm", "sizes"] as const;
export type Tab = (typeof NAMES)[number];

export class Tabs {
  current: Tab = "output";
  private readonly onChange: () => void;

  constructor(onChange: () => void) {
    this.onChange = onChange;
    for (const name of NAMES) byId(`tab-${name}`).onclick = () => this.select(name);
    byId("tabs").onkeydown = (event) => {
      const at = NAMES.indexOf(this.current);
      const next = { ArrowLeft: at - 1, ArrowRight: (at + 1) % NAMES.length, Home: 0, End: -1 }[event.key];
      if (next === undefined) return;
      event.preventDefault();
      this.select(NAMES.at(next) as Tab);
      byId(`tab-${this.current}`).focus();
    };
    this.draw();
  }

  select(name: Tab): void {
    this.current = name;
    this.draw();
    this.onChange();
  }

  private draw(): void {
    const panelOf = (name: Tab): HTMLElement => byId(byId(`tab-${name}`).getAttribute("aria-controls") as string);
    for (const name of NAMES) {
      const isCurrent = name === this.current;
      Object.assign(byId(`tab-${name}`), { ariaSelected: String(isCurrent), tabIndex: isCurrent ? 0 : -1 });
      panelOf(name).hidden = panelOf(name) !== panelOf(this.current);
    }
    panelOf(this.current).setAttribute("aria-labelledby", `tab-${this.current}`);
  }
}
