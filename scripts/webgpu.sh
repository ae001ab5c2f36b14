# shellcheck shell=bash
# Gives the tests wgpu-native and its headers, from the wgpu wheel. Source it after toolchain.sh.

wgpu_version=0.33.0
wgpu=${cache:?}/wgpu-$wgpu_version

install_wgpu() {
  [[ -f $wgpu/complete ]] && return 0
  echo "Installing wgpu $wgpu_version"
  python3 -m venv --clear "$wgpu/pip" &&
    "$wgpu/pip/bin/pip" install --quiet --no-deps --no-compile --only-binary :all: --upgrade --target "$wgpu" \
      "wgpu==$wgpu_version" &&
    rm -r "$wgpu/pip" && touch "$wgpu/complete"
}

# Exports what the tests need. Call it before configuring, since a test compares Weft's declarations with the headers.
prepare_webgpu_tests() {
  local libraries
  if ! install_wgpu; then
    echo "pip cannot install wgpu, so the tests will have no WebGPU device." >&2
    return 0
  fi
  libraries=("$wgpu"/wgpu/resources/libwgpu_native-release.*)
  export WEFT_WEBGPU_LIBRARY=${WEFT_WEBGPU_LIBRARY:-${libraries[0]}}
}
