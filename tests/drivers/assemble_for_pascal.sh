#!/usr/bin/env bash
# assemble_for_pascal.sh WEFT PROGRAM...: has NVIDIA's assembler build the programs' PTX for the oldest cards.
set -euo pipefail
weft=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for program; do "$weft" dump "$program" --target=cuda --output-dir="$work/${program##*/}" >/dev/null; done
files=("$work"/*/*.sm_60.ptx)
for file in "${files[@]}"; do "$PTXAS" -O0 -arch=sm_60 "$file" -o "$work/out.cubin"; done
echo "ptxas assembled ${#files[@]} kernels"
