// Joins esbuild's minified ES module chunks into one script, in which each is a function that runs when it is first
// imported. V8 then neither loads nor sets up the code that a command does not use. Imports become plain variables,
// which are as fast as those of one scope but are not live, so a module must not export a `let`.
import { basename } from "node:path";

const IMPORT = /\bimport ?(?:([\w$]+)?,?(?:\{([^}]*)\}|\*as ([\w$]+))? ?from)?"([^"]+)";/g;
const EXPORT = /\bexport\{([^}]*)\};/;
const COMMON_JS_EXPORT = /\bexport default ([\w$]+\(\));/;
const DEFERRED_IMPORT = /\bloadNow\(import\("([^"]+)"\)\)/g;
const DYNAMIC_IMPORT = /\bimport\("([^"]+)"\)/g;

/** The script is a function of `require` and the bundle's `url` and `root`, which gives the exports of `entry`. */
export function joinChunks(chunks, entry) {
  const names = chunks.map(({ path }) => `./${basename(path)}`);
  const loading = (id) => (names.includes(id) ? `loadChunk(${names.indexOf(id)})` : `require("${id}")`);
  const functions = chunks.map(({ text }) => {
    let head = "";
    const body = text
      .replace(IMPORT, (_, byDefault, named, namespace, id) => {
        const patterns = [byDefault, namespace, named && `{${named.replaceAll(" as ", ":")}}`].filter(Boolean);
        head += patterns.map((pattern) => `var ${pattern}=${loading(id)};`).join("") || `${loading(id)};`;
        return "";
      })
      .replace(DEFERRED_IMPORT, (_, id) => loading(id))
      .replace(DYNAMIC_IMPORT, (_, id) => `Promise.resolve(${loading(id)})`)
      .replace(COMMON_JS_EXPORT, "return $1")
      .replace(EXPORT, (_, list) => `return{${list.replace(/([\w$]+) as ([\w$]+)/g, "$2:$1")}}`);
    return `()=>{${head}${body}\n}`;
  });
  return `(function (require, bundleFacts) {
"use strict";
const outerRequire = require, loadedChunks = [];
const loadChunk = (index) => (loadedChunks[index] ??= chunkFunctions[index]() ?? {});
const chunkFunctions = [\n${functions.join(",\n")}];
return ${loading(`./${entry}`)};
})`;
}
