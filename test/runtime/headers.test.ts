// Every number and import that the runtime's sources hold, against the system's own headers. A name that is added to
// the sources is checked too: unless a table here explains it, it must mean the same in C.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { DARWIN } from "../../emitters/system/darwin.ts";
import { LINUX } from "../../emitters/system/linux.ts";
import type { System } from "../../emitters/system/system.ts";
import { execute, folderWith, ROOT } from "../support/cli.ts";
import { targetNamed } from "../support/compile.ts";
import { canCompileC, cCompilerOf } from "../support/targets.ts";

/** The runtime's own choices. */
const OWN = ["PAUSE_NANOSECONDS", "PATH_BYTES", "SHELL", "DEFAULT_PATH", "FIRST_HANDLE", "ENTRY_WORDS", "STEADY_CLOCK"];

const POSIX = {
  PROT_READ_WRITE: "PROT_READ | PROT_WRITE",
  MAP_PRIVATE_ANONYMOUS: "MAP_PRIVATE | MAP_ANONYMOUS",
  TYPE_DIRECTORY: "S_IFDIR >> 12",
  TYPE_REGULAR: "S_IFREG >> 12",
  TYPE_LINK: "S_IFLNK >> 12",
  STAT_DEVICE: "offsetof(struct stat, st_dev)",
  STAT_INODE: "offsetof(struct stat, st_ino)",
  STAT_MODE: "offsetof(struct stat, st_mode)",
  STAT_SIZE: "offsetof(struct stat, st_size)",
  FLAG_BYTES: "sizeof(tcflag_t)",
  CONTROL_BYTES: "offsetof(struct termios, c_cc)",
};

/** Linux's kernel does not publish these, and the C library's headers clash with its own. */
const SOCKETS = {
  IPV4_BYTES: "sizeof(struct sockaddr_in)",
  IPV4_ADDRESS: "offsetof(struct sockaddr_in, sin_addr)",
  IPV6_BYTES: "sizeof(struct sockaddr_in6)",
  IPV6_ADDRESS: "offsetof(struct sockaddr_in6, sin6_addr)",
  SOCKET_FLAGS: "SOCK_NONBLOCK | SOCK_CLOEXEC",
};

/** What the code takes for granted without a name. */
const ASSUMED = [
  "O_RDONLY == 0 && SEEK_SET == 0 && S_IFMT == 0xf000 && EWOULDBLOCK == EAGAIN",
  "DT_DIR == S_IFDIR >> 12 && DT_REG == S_IFREG >> 12 && DT_LNK == S_IFLNK >> 12",
  "SIZE(stat, st_dev) >= 4 && SIZE(stat, st_mode) >= 2 && SIZE(stat, st_ino) == 8 && SIZE(stat, st_size) == 8",
  "sizeof(struct timespec) == 16 && offsetof(struct timespec, tv_nsec) == 8 && SIZE(timespec, tv_nsec) == 8",
  "sizeof(struct pollfd) == 8 && offsetof(struct pollfd, events) == 4 && SIZE(pollfd, events) == 2",
  "sizeof(struct winsize) == 8 && offsetof(struct winsize, ws_row) == 0 && offsetof(struct winsize, ws_col) == 2",
  "sizeof(struct termios) <= 72 && offsetof(struct termios, c_oflag) == sizeof(tcflag_t)",
  "offsetof(struct termios, c_cflag) == 2 * sizeof(tcflag_t) && offsetof(struct termios, c_lflag) == 3 * sizeof(tcflag_t)",
  "SIGKILL == 9 && offsetof(struct sigaction, sa_handler) == 0 && sizeof(struct sigaction) <= 32",
];

const MACOS_FACTS = {
  system: DARWIN,
  headers:
    "crt_externs dirent errno fcntl limits netinet/in netinet/tcp poll signal stdio stdlib sys/ioctl sys/mman sys/random sys/socket sys/stat sys/wait termios time unistd",
  meanings: {
    ...POSIX,
    STAT_MODIFIED: "offsetof(struct stat, st_mtimespec)",
    STAT_CHANGED: "offsetof(struct stat, st_ctimespec)",
    ENTRY_TYPE: "offsetof(struct dirent, d_type)",
    ENTRY_NAME: "offsetof(struct dirent, d_name)",
    POLL_ANSWER: "offsetof(struct pollfd, revents)",
    LAST_SIGNAL: "NSIG - 1",
    GET_MODE: "TIOCGETA",
    FLUSH_AND_SET_MODE: "TIOCSETAF",
    // Only the manual has this one.
    MAX_ENTROPY: "256",
  },
};

const LINUX_FACTS = {
  system: LINUX,
  // The kernel's own, but for the folder entry, which it does not publish.
  headers:
    "asm/stat asm/termios asm/unistd linux/errno linux/fcntl linux/fs linux/magic linux/mman linux/poll linux/prctl linux/signal linux/stat linux/time linux/wait dirent",
  meanings: {
    ...POSIX,
    STAT_MODIFIED: "offsetof(struct stat, st_mtime)",
    STAT_CHANGED: "offsetof(struct stat, st_ctime)",
    ENTRY_LENGTH: "offsetof(struct dirent64, d_reclen)",
    ENTRY_TYPE: "offsetof(struct dirent64, d_type)",
    ENTRY_NAME: "offsetof(struct dirent64, d_name)",
    GET_MODE: "TCGETS",
    FLUSH_AND_SET_MODE: "TCSETSF",
    // The kernel does not publish them on x86-64.
    LAST_SIGNAL: "64",
    SET_BYTES: "64 / 8",
  },
};

function sourcesOf(system: System, target: string, file = ".0"): string {
  const folders = system.runtimeFolders(targetNamed(target)).map((folder) => join(ROOT, "runtime", folder));
  const paths = folders.flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
  return paths
    .filter((path) => path.endsWith(file))
    .map((path) => readFileSync(path, "utf8"))
    .join("\n");
}

const constantsOf = (sources: string) => [...sources.matchAll(/^(?:pub )?const (\w+): \w+ = (.*?)(?: as \w+)?$/gm)];
const assertion = (fact: string) => `_Static_assert(${fact}, "${fact}");`;

function compileC(target: string, headers: string, lines: string[], ...flags: string[]) {
  const includes = [...headers.split(" "), "stddef"].map((name) => `#include <${name}.h>`);
  const cwd = folderWith({ "check.c": `${[...includes, ...lines].join("\n")}\n` });
  const [cc, ...first] = cCompilerOf(target);
  const ran = execute(cc, [...first, "-D_LARGEFILE64_SOURCE", "check.c", ...flags], { cwd });
  expect(ran).toMatchObject({ status: 0, stderr: "" });
  return ran.stdout;
}

test.for([
  { target: "linux-x64", ...LINUX_FACTS },
  { target: "linux-arm64", ...LINUX_FACTS },
  { target: "darwin-x64", ...MACOS_FACTS },
  { target: "darwin-arm64", ...MACOS_FACTS },
])(
  "the constants and offsets for $target are those of its headers",
  ({ target, system, headers, meanings }, { skip }) => {
    skip(!canCompileC(target), "needs its headers");
    const sources = sourcesOf(system, target);
    const constants = constantsOf(sources);
    expect(constants).toHaveLength(sources.match(/^\s*(pub )?const /gm)?.length as number);
    const ofSockets = constantsOf(sourcesOf(system, target, "sockets.0"));
    const socketFacts = [
      ...ofSockets.map(([, name, value]) => `(long)(${SOCKETS[name] ?? name}) == ${value}`),
      "offsetof(struct sockaddr_in, sin_port) == 2 && offsetof(struct sockaddr_in6, sin6_port) == 2",
    ];
    compileC(target, "errno fcntl netinet/in netinet/tcp sys/socket", socketFacts.map(assertion), "-fsyntax-only");
    const facts = constants
      .filter(([line, name]) => !OWN.includes(name) && !ofSockets.some(([other]) => other === line))
      .map(([, name, value]) => {
        const meaning = meanings[name] ?? name.replace(/^SYS_(.*)/, (_, call) => `__NR_${call.toLowerCase()}`);
        return `(long)(${meaning}) == ${value}`;
      });
    const [, words] = sources.match(/type Status \{\s*words: \[(\d+)\]u64/) as string[];
    const all = [...facts, ...ASSUMED, `sizeof(struct stat) <= 8 * ${words}`];
    const lines = all.map(assertion);
    const size = "#define SIZE(type, field) sizeof(((struct type *)0)->field)";
    compileC(target, headers, [size, ...lines], "-fsyntax-only", "-w");
  },
);

describe.each(["darwin-x64", "darwin-arm64"])("the imports for %s", (target) => {
  const BITS = { Void: "void", usize: "i64", u64: "i64", i64: "i64", u32: "i32", i32: "i32", u16: "i16" };
  const interfaces = sourcesOf(DARWIN, target).match(/^interface Imports \{[^}]*\}/gm) as string[];
  const imports = [...interfaces.join("\n").matchAll(/fn (\w+)\((.*)\) -> (\w+)/g)]
    .filter(([, name]) => name !== "hasCHeap")
    .map(([, name, params, result]) => {
      const { symbol, fixedParams } = DARWIN.external(name, targetNamed(target));
      const types = [...params.matchAll(/: (\w+)/g)].map(([, type]) => BITS[type]);
      const declared = fixedParams === undefined ? types : [...types.slice(0, fixedParams), "..."];
      return { name, declaration: `${BITS[result]} ${symbol}(${declared.join(", ")})` };
    });
  const uses = [`void *all[] = {${imports.map(({ name }) => name)}};`, "int main(void) { return 0; }"];

  test.skipIf(!canCompileC(target))("have the symbols and types that clang gives them", () => {
    const text = compileC(target, MACOS_FACTS.headers, uses, "-S", "-emit-llvm", "-o", "-");
    const declarations = [...text.matchAll(/^declare (\w+) @"?(?:\\01_)?([\w$]+)"?(\(.*?\))/gm)].map(
      ([, result, symbol, params]) =>
        `${result} ${symbol}${params}`.replace(/ noundef| zeroext/g, "").replace(/\bptr\b/g, "i64"),
    );
    expect(imports.length).toBeGreaterThan(20);
    expect(imports.map(({ declaration }) => declaration)).toEqual(declarations);
  });

  test.skipIf(!canCompileC(target))("are in libSystem.tbd", () => {
    compileC(target, MACOS_FACTS.headers, uses, "-o", "linked");
  });
});
