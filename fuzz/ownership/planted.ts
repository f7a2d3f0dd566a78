/** `npm run fuzz:ownership:planted [-- REGEX [COUNT]]`: takes one safeguard out at a time, for the fuzzer to notice. */
import { findEach } from "../planted/plant.ts";
import { BUGS } from "./bugs.ts";

await findEach(BUGS, {
  entry: "fuzz/ownership/main.ts",
  flags: () => `--count ${process.argv[3] ?? 20000} --no-shrink`,
});
