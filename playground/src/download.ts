/** Builds a native executable, hands it to the browser as a file, and says how to start it. */
import type { Target } from "../../src/backend/types.ts";
import { findTarget, TARGETS } from "../../src/driver/targets.ts";
import { element } from "./dom.ts";
import { notify } from "./notice.ts";
import { problemsText } from "./problems.ts";
import type { CompileJob, CompilerService } from "./protocol.ts";
import { bytesText } from "./sizes.ts";

const STEPS: Readonly<Record<string, readonly [advice: string, commands: string]>> = {
  linux: ["In its folder, make it executable and start it:", "chmod +x main\n./main"],
  macos: [
    "macOS quarantines what a browser saves. In its folder, make it executable, lift the quarantine and start it:",
    "chmod +x main\nxattr -d com.apple.quarantine main\n./main",
  ],
  windows: ["It is not signed, so Windows may warn of it. In its folder, start it from a terminal:", ".\\main.exe"],
};

/** The last download's, which is kept until the next, as nothing tells when the browser has finished with it. */
let address = "";

export async function download(compiler: CompilerService, job: CompileJob): Promise<void> {
  const built = await compiler.build(job);
  if ("problems" in built) {
    return notify(`It did not compile for ${job.target}.`, { code: problemsText(built.problems), failed: true });
  }
  const { bytes, hasCompanions } = built.value;
  const { os, exeSuffix } = findTarget(TARGETS, job.target) as Target;
  const name = `main${exeSuffix}`;
  URL.revokeObjectURL(address);
  address = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(element("a", ""), { href: address, download: name }).click();
  const [advice, code] = STEPS[os];
  const lacking = hasCompanions ? " Its separate debug information comes only from the command line." : "";
  notify(`Built ${name} for ${job.target}: ${bytesText(bytes.length)}.${lacking} ${advice}`, { code });
}
