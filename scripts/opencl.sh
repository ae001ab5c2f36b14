# shellcheck shell=bash
# Runs the tests on a second OpenCL driver, which takes SPIR-V. Source it after toolchain.sh.

pocl_version=7.1
pocl=${cache:?}/pocl-$pocl_version

install_newer_pocl() { [[ -f $pocl/etc/OpenCL/vendors/pocl.icd ]] || install_from_conda "$pocl" "pocl-cpu=$pocl_version"; }

# Takes the build folder.
test_on_newer_pocl() {
  local build=$1
  if ! install_newer_pocl; then
    echo "Skipped the tests on PoCL $pocl_version: micromamba is missing or cannot install it." >&2
    [[ ${CI-} != true ]]
    return
  fi
  (
    export OCL_ICD_VENDORS=$pocl/etc/OpenCL/vendors WEFT_DEVICE=opencl
    # conda-forge's lavapipe has another LLVM, and the two would share some of their statics.
    export VK_DRIVER_FILES=none VK_ICD_FILENAMES=none
    "$build/bin/weft" devices >/dev/null
    ctest --test-dir "$build" --output-on-failure --no-tests=error -j "$(core_count)" -R '/opencl_0$|^runtime.OpenCl'
    # This version would add barriers to loops of kernels 304 and 319, and so break them.
    python3 -B tests/differential/run.py --weft++ "$build/bin/weft++" --targets opencl --seed 11 --first 275 --kernels 50
  )
}
