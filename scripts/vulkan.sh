# shellcheck shell=bash
# Gives the tests a sound Vulkan device. Source it after toolchain.sh.

lavapipe_version=26
lavapipe=${cache:?}/lavapipe-$lavapipe_version

install_lavapipe() {
  compgen -G "$lavapipe/share/vulkan/icd.d/lvp_icd*.json" >/dev/null && return 0
  install_from_conda "$lavapipe" "mesa-lavapipe=$lavapipe_version"
}

# Debian's knows no cooperative matrices.
find_newer_spirv_val() {
  local prefix=$cache/spirv-tools
  [[ -x $prefix/bin/spirv-val ]] || install_from_conda "$prefix" 'spirv-tools>=2025.2' || return 0
  export WEFT_SPIRV_VAL=$prefix/bin/spirv-val
}

# Takes the built `weft` command, which judges the machine's devices. Exports what the tests need.
prepare_vulkan_tests() {
  local weft=$1 manifests
  find_newer_spirv_val
  if ! WEFT_DEVICE=vulkan "$weft" devices >/dev/null 2>&1; then
    if ! install_lavapipe; then
      echo "There is no usable Vulkan device, and micromamba is missing or cannot install lavapipe." >&2
      return 0
    fi
    manifests=("$lavapipe"/share/vulkan/icd.d/lvp_icd*.json)
    # Older loaders know only the second name.
    export VK_DRIVER_FILES=${manifests[0]} VK_ICD_FILENAMES=${manifests[0]}
  fi
  export LSAN_OPTIONS=${LSAN_OPTIONS:+$LSAN_OPTIONS:}suppressions=$PWD/tests/runtime/vulkan_leaks.supp:print_suppressions=0
  # Homebrew's loader does not find the validation layer by itself.
  on_macos || export WEFT_VULKAN_VALIDATION=${WEFT_VULKAN_VALIDATION:-1}
}
