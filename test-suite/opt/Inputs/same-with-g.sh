# Usage: same-with-g.sh STEM TRIPLE SOURCE CLANG-FLAG...
# Compiles SOURCE with and without -g, through irc-opt -O2 and irc-llc. Fails unless the instructions are the same, or
# if LLVM's verifier says anything. Leaves the optimised module with debug information in STEM-g.ll.
set -euo pipefail
stem=$1 triple=$2
shift 2
for debug in -g0 -g; do
    clang-22 --target="$triple" -w -S -emit-llvm "$@" $debug -o - | irc-opt -O2 -verify-each -o "$stem$debug.ll"
    irc-llc -O2 "$stem$debug.ll" -o - | grep -E '^\s+[a-z]' > "$stem$debug.s"
done
grep -q '#dbg_value' "$stem-g.ll"
opt-22 -disable-output "$stem-g.ll" 2>&1 | diff /dev/null -
diff "$stem-g0.s" "$stem-g.s"
