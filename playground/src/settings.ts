/** The target and the profile, which are remembered. */
import { DEFAULT_PROFILE, PROFILES } from "../../src/driver/profiles.ts";
import { TARGETS } from "../../src/driver/targets.ts";
import { byId } from "./dom.ts";
import { recall, remember } from "./storage.ts";

/** Browsers do not tell the processor, so it is each system's commonest. */
function likelyTarget(): string {
  if (/Mac|iPhone|iPad/.test(navigator.userAgent)) return "darwin-arm64";
  return /Windows/.test(navigator.userAgent) ? "win32-x64.exe" : "linux-musl-x64";
}

function setting(id: string, names: readonly string[], initial: string, onChange: () => void): HTMLSelectElement {
  const select = byId<HTMLSelectElement>(id);
  select.append(...names.map((name) => new Option(name)));
  select.value = names.find((name) => name === recall(id)) ?? initial;
  select.onchange = () => {
    remember(id, select.value);
    onChange();
  };
  return select;
}

export function createSettings(onChange: () => void): () => { target: string; profile: string } {
  const profiles = PROFILES.map(({ aliases }) => (aliases.includes(DEFAULT_PROFILE) ? DEFAULT_PROFILE : aliases[0]));
  const targets = TARGETS.map(({ name }) => name);
  const target = setting("target", targets, likelyTarget(), onChange);
  const profile = setting("profile", profiles, DEFAULT_PROFILE, onChange);
  return () => ({ target: target.value, profile: profile.value });
}
