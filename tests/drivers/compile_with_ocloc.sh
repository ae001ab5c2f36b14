#!/usr/bin/env bash
# compile_with_ocloc.sh WEFT PROGRAM...: has Intel's offline compiler build the programs' OpenCL C and SPIR-V for Tiger Lake.
set -euo pipefail
weft=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

compile() {
  local options='-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt -DWEFT_SUBGROUP_SIZE=16 -DWEFT_FAST_FMA=1'
  local language=()
  [[ $1 == *.spv ]] && language=(-spirv_input) options=-cl-fp32-correctly-rounded-divide-sqrt
  LD_LIBRARY_PATH=$OCLOC_LIBRARIES timeout 300 "$OCLOC" compile -q -file "$1" "${language[@]}" -device tgllp -options "$options" \
    -out_dir "$1.out" >"$1.log" 2>&1 && return
  echo "$1" && tail -n 5 "$1.log"
  return 1
}

compiled=0 refused=0
for program; do
  "$weft" dump "$program" --target=opencl --output-dir="${program##*/}" | grep 'cl$' >files
  previous=''
  while IFS= read -r file; do
    # That chip has no doubles and no 64-bit atomics, and takes a kernel's first variant that is not for PoCL.
    heading=$(head -n 2 "$file")
    [[ $heading =~ lockstep|fp64|int64_atomics|stored_pointers || $previous == "${heading%%$'\n'*}" ]] && continue
    previous=${heading%%$'\n'*}
    forms=("$file")
    # A kernel with subgroup operations must ask for its width there, so it runs from source.
    if [[ -f ${file%.cl}.spv ]] && ! grep -q weft_subgroup_lane "$file"; then forms+=("${file%.cl}.spv"); fi
    for form in "${forms[@]}"; do
      if compile "$form"; then compiled=$((compiled + 1)); else refused=$((refused + 1)); fi
    done
  done <files
done
echo "ocloc compiled $compiled kernels and refused $refused"
((compiled > 0 && refused == 0))
