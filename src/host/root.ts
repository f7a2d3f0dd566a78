/** The package's folder. The sources and the bundles all lie two folders below it, so one relative path finds it. */
import { fileURLToPath } from "node:url";

/** The loader gives it to the main bundle, as making a URL would slow every start. */
declare const PACKAGE_ROOT: string | undefined;

export const ROOT: string =
  typeof PACKAGE_ROOT === "string" ? PACKAGE_ROOT : fileURLToPath(new URL("../../", import.meta.url));
