/** The store of a package that is not on disk yet. */
import type { Session } from "../../driver/session.ts";
import { overlayFileSystem } from "../../project/overlay.ts";
import { firstGraph, storeContent } from "./import.ts";
import { type Encoding, encodeStore } from "./package.ts";
import { readSources, requireValid } from "./sources.ts";

/** `files` are the package's new files, the manifest first. Without `hasSources` none of the sources will be written. */
export function firstStore(
  files: readonly { readonly path: string; readonly bytes: Uint8Array }[],
  { encoding, hasSources }: { readonly encoding: Encoding; readonly hasSources: boolean },
  session: Session,
): Uint8Array {
  const sources = readSources(files[0].path, overlayFileSystem(session.fileSystem, files));
  requireValid(sources.project, session);
  const content = storeContent(firstGraph(sources), sources.modules);
  return encodeStore(hasSources ? content : { ...content, sourceHash: null }, encoding);
}
