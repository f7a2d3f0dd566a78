#!/usr/bin/env bash
# Installs the committed tree outside the checkout, from a git URL and from a tarball, and uses each install
# with the packed backends. It needs the npm registry and the emulators, so it is no part of `npm test`.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

use() {
  mkdir "$work/$1" && cd "$work/$1"
  echo '{ "private": true, "type": "module" }' >package.json
  npm install "$2" "$work"/zero-backend-*.tgz >install.log 2>&1 || { cat install.log; exit 1; }
  if grep install-scripts install.log; then exit 1; fi
  cat >main.0 <<'ZERO'
pub fn main(world: World) -> Void raises {
    check world.out.write(std.str.trimAscii("  installed  "))
}
ZERO
  cache=$(ls -i node_modules/zero-compiler/dist/cli/*.cache)
  node_modules/.bin/zero build --target linux-musl-x64 main.0 --out main
  test "$(./main)" = installed
  for target in linux-{x64,arm64,musl-arm64} darwin-{arm64,x64} win32-{x64,arm64}.exe; do
    node_modules/.bin/zero build --target "$target" main.0 --out "main-$target"
    test "$("$root/test/targets/tools/run-target" "$target" "./main-$target")" = installed
  done
  # The code cache came with the package, and V8 took it.
  test "$(ls -i node_modules/zero-compiler/dist/cli/*.cache)" = "$cache"
  test "$(node_modules/.bin/zero run --backend wasm main.0)" = installed
  node_modules/.bin/zero build --emit dot main.0
  grep -q digraph .zero/out/main.dot
  if command -v clang >/dev/null; then
    test "$(node_modules/.bin/zero run --backend llvm main.0)" = installed
  fi
  node_modules/.bin/zero check --json main.0 >/dev/null
  node_modules/.bin/zero skills get --all >/dev/null

  cat >use.ts <<'TS'
import { build } from "zero-compiler";
import { BackendRegistry, Op } from "zero-compiler/backend";
import { cases, runCase } from "zero-compiler/backend/testing";

const registry = new BackendRegistry().register({ id: "op", formats: [{ name: "op" }], emit: () => `${Op.Call}` });
const result = await build({ input: "main.0", backend: "op", registry });
if (!result.ok || result.bytes.length === 0) throw new Error(result.diagnostics[0].message);

const { default: wasm } = await import(String("zero-backend-wasm"));
for (const name of ["mir/calls", "zero/recursion"]) {
  const { status, detail } = await runCase(wasm, cases().find((found) => found.name === name)!);
  if (status !== "passed") throw new Error(detail);
}
TS
  "$root/node_modules/.bin/tsc" --strict --module nodenext --target es2022 use.ts
  node use.js
  echo 'export * from "zero-compiler"; export { default } from "zero-backend-wasm";' >page.js
  "$root/node_modules/.bin/esbuild" page.js --bundle --platform=browser --log-level=warning >/dev/null
  echo "the install from $1 works"
}

url="git+file://$root#$(git -C "$root" rev-parse HEAD)"
npm pack --silent --pack-destination "$work" "$root"/backends/*/ >/dev/null
use git "$url"
cd "$work"
use tarball "$work/$(npm pack --silent "$url")"
