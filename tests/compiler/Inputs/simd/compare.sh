#!/bin/bash
# compare.sh PROGRAM FLAGS...: builds a program that compares the host's intrinsics with their lowering.
set -euo pipefail
here=$(dirname "$0") program=$1
shift
compile=(clang++ -std=c++20 -w "$@")
"${compile[@]}" -S -emit-llvm "$here/table.cpp" -o "$program.ll"
# The linker must not merge the two copies of a case.
sed 's/@weft_kernel/@native_table/; s/Case/Real/g' "$program.ll" >"$program.native.ll"
weft-opt "$program.ll" --passes=lower_host_simd -o "$program.lowered.ll"
if grep -E 'llvm\.(x86|aarch64|masked|vector)\.| asm ' "$program.lowered.ll"; then exit 1; fi
"${compile[@]}" -O1 -c "$here/on_host.cpp" -o "$program.o"
"${compile[@]}" "$program.o" "$program.native.ll" "$program.lowered.ll" -o "$program"
