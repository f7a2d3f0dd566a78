/** The one message above the editor. */
import { byId, element } from "./dom.ts";

const notice = byId("notice");

/** `code` is shown below the message, to be copied. */
export function notify(message: string, { code = "", failed = false } = {}): void {
  notice.hidden = false;
  notice.classList.toggle("failed", failed);
  byId("notice-text").replaceChildren(message, ...(code === "" ? [] : [element("pre", "", code)]));
  notice.scrollIntoView({ block: "nearest" });
}

export function closeNotice(): void {
  notice.hidden = true;
}

byId("notice-close").onclick = closeNotice;
