# Shared by the scripts beside this file. What they install or build is kept under $STATE, outside the repository.
set -euo pipefail
export PATH # which bash invents, but does not pass on, where the caller gave none

TOOLS=${BASH_SOURCE[0]%/*}
[[ $TOOLS == /* ]] || TOOLS=$PWD/$TOOLS
CACHE=${XDG_CACHE_HOME:-~/.cache}
STATE=${ZERO_TARGETS_DIR:-$CACHE/zero-targets}
ARM_ROOT=/usr/aarch64-linux-gnu
unset BUILT

# Status 125 means that the tools failed, and 126 that they refused the program.
fail() {
  echo "${0##*/}: $*" >&2
  exit 125
}

# need PART PATH...: each PATH is a file or a command that `setup-targets PART` provides.
need() {
  local part=$1 path
  for path in "${@:2}"; do
    [[ -e $path ]] || command -v "$path" >/dev/null || fail "$path is missing: run setup-targets $part"
  done
}

# Sets OS (linux, darwin or win32), CPU (x64 or arm64) and ARCH (LLVM's name for it).
read_target() {
  case $1 in
    linux-x64 | linux-musl-x64 | darwin-x64 | win32-x64.exe) CPU=x64 ARCH=x86_64 ;;
    linux-arm64 | linux-musl-arm64 | darwin-arm64 | win32-arm64.exe) CPU=arm64 ARCH=aarch64 ;;
    *) fail "unknown target $1" ;;
  esac
  OS=${1%%-*}
}

# build NAME COMMAND...: makes $BUILT/NAME by `COMMAND -o FILE`, once. The folder is named after the contents of src/, so
# checkouts with different sources can share $STATE.
build() {
  if [[ -z ${BUILT-} ]]; then
    BUILT=$(cat "$TOOLS"/src/* | cksum)
    BUILT=$STATE/built/${BUILT// /-}
  fi
  [[ -e $BUILT/$1 ]] && return
  mkdir -p "$BUILT"
  "${@:2}" -o "$BUILT/$$-$1" </dev/null >&2 || fail "cannot build $1: has setup-targets been run?"
  mv "$BUILT/$$-$1" "$BUILT/$1"
}

# Sets QEMU to the command that runs an arm64 Linux program. It needs no binfmt_misc.
use_qemu() {
  need linux qemu-aarch64 "$ARM_ROOT/lib"
  build quiet-qemu.so clang-19 -O1 -shared -fPIC "$TOOLS/src/quiet-qemu.c"
  QEMU=(env "LD_PRELOAD=$BUILT/quiet-qemu.so" qemu-aarch64 -U LD_PRELOAD -cpu neoverse-n1)
}

# Sets WINE and the environment for $CPU. With mscoree and mshtml off, wine never offers to download Mono or Gecko.
use_wine() {
  local root=
  [[ $CPU == x64 ]] || root=$STATE/wine-arm64
  WINE=$root/usr/lib/wine/wine64
  export WINESERVER=$root/usr/lib/wine/wineserver64 WINEPREFIX=$STATE/prefix-$CPU WINEDEBUG=${WINEDEBUG:--all}
  export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe=' LC_ALL=C.UTF-8
  unset DISPLAY WAYLAND_DISPLAY
  need "win32-$CPU" "$WINE" /usr/lib/wine/wineserver64
}

# boot_wine SECONDS ARGS...: starts a server, and runs wine once. Under qemu a boot sometimes hangs for good, where one of
# wine's services forks, so one that takes longer is stopped and made again.
boot_wine() {
  for _ in 1 2 3; do
    [[ -e $WINEPREFIX/ready ]] || { rm -rf "$WINEPREFIX" && mkdir -p "$WINEPREFIX"; }
    "$WINESERVER" -p60 && timeout "$1" setsid -w "$WINE" "${@:2}" && return
    "$WINESERVER" -k || true
  done
  return 1
}

# Wine's background processes keep the streams of whatever starts them, so they are started apart, and stay for a minute
# after the last program. Signal 0 only asks whether this prefix's server is there.
start_wine() {
  need "win32-$CPU" "$WINEPREFIX/ready"
  (
    flock 9
    # The server outlives this program, and must not be held to its time limit.
    ulimit -S -t hard
    /usr/lib/wine/wineserver64 -k0 || boot_wine 30 cmd /c exit 9>&-
  ) 9>"$WINEPREFIX/lock" </dev/null >/dev/null 2>&1 || fail "wine does not start"
}
