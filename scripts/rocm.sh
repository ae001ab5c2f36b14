# shellcheck shell=bash
# Chooses the AMD chips that the project's own programs are built for, and gives the tests AMD's headers and
# libraries. Source it after toolchain.sh.

hip_version=6.3
export WEFT_ROCM_TEST_TOOLS=${cache:?}/hip-$hip_version

# Prints one chip of each wave size, and those of this machine.
rocm_chips() {
  local chips=gfx942,gfx1100 chip major minor stepping
  while IFS=. read -r major minor stepping; do
    printf -v chip 'gfx%d%x%x' "$major" "$minor" "$stepping" 2>/dev/null || continue
    if [[ ,$chips, != *,$chip,* ]] && grep -q "{\"$chip\"," contract/programs/rocm.hpp; then chips+=,$chip; fi
  done < <(
    echo "${HSA_OVERRIDE_GFX_VERSION:-0.0.0}"
    awk '$1 == "gfx_target_version" { printf "%d.%d.%d\n", $2 / 10000, $2 / 100 % 100, $2 % 100 }' \
      /sys/class/kfd/kfd/topology/nodes/*/properties 2>/dev/null
  )
  echo "$chips"
}

install_hip_libraries() {
  command -v micromamba >/dev/null || return 1
  echo "Installing HIP $hip_version for the tests"
  rm -rf "$WEFT_ROCM_TEST_TOOLS"
  micromamba create --quiet --yes --prefix "$WEFT_ROCM_TEST_TOOLS" --override-channels --channel conda-forge \
    "hip-runtime-amd=$hip_version"
}

# conda-forge's package has none. Debian's is only unpacked, since it depends on a whole older ROCm.
install_hip_headers() {
  command -v apt-get >/dev/null || return 1
  local folder status=0
  folder=$(mktemp -d)
  (cd "$folder" && apt-get download -qq libamdhip64-dev 2>/dev/null && dpkg-deb -x ./*.deb . &&
    mkdir -p "$WEFT_ROCM_TEST_TOOLS/include" && cp -R usr/include/hip "$WEFT_ROCM_TEST_TOOLS/include") || status=1
  rm -rf "$folder"
  return $status
}

# Comes before the build, which looks for these. A machine with ROCm has its own.
install_rocm_test_tools() {
  [[ -e ${ROCM_PATH:-/opt/rocm}/include/amd_comgr/amd_comgr.h ]] && return 0
  if [[ ! -e $WEFT_ROCM_TEST_TOOLS/lib/libamd_comgr.so ]]; then
    if install_hip_libraries; then rm -f build/options; else echo "micromamba is missing or cannot install HIP." >&2; fi
  fi
  if [[ ! -d $WEFT_ROCM_TEST_TOOLS/include/hip ]]; then
    if install_hip_headers; then rm -f build/options; else echo "Cannot get HIP's headers from Debian." >&2; fi
  fi
}
