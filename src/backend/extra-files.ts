/** Where the files of `Emission.files` go. */
import { basename } from "#host";

/** A suffix may lead into a folder of its own beside the artifact, and never out of that. */
export function isExtraFileSuffix(suffix: string): boolean {
  return !/^\/|\/\.*\/|\/\.+$|[\\\0]/.test(suffix);
}

/** After a last `/` comes the artifact's own name, as in a bundle of macOS. */
export function extraFilePath(artifact: string, suffix: string): string {
  return artifact + suffix + (suffix.endsWith("/") ? basename(artifact) : "");
}

/** A name from a backend or a program, as one component of a path. */
export function asFileName(name: string): string {
  return name.replace(/^\.*$|[/\\\0]/g, "_");
}
