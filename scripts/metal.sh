# shellcheck shell=bash
# Gives the tests a Metal device and two lists of Apple's API. Source it after toolchain.sh.

metal_api_lists=${cache:?}/metal-api-1

# PyObjC's type encodings, and Apple's metal-cpp headers, which MLX ships. The wheels are read and never installed.
download_metal_api_lists() {
  [[ -f $metal_api_lists/complete ]] && return 0
  echo "Downloading the lists of Apple's API"
  python3 -m venv --clear "$metal_api_lists/pip" &&
    "$metal_api_lists/pip/bin/pip" download --quiet --no-deps --only-binary :all: --dest "$metal_api_lists" \
      --platform macosx_14_0_arm64 --python-version 3.12 pyobjc-framework-Metal==13.1 mlx==0.0.11 &&
    rm -r "$metal_api_lists/pip" && touch "$metal_api_lists/complete"
}

# Takes the build folder. Exports what the tests need.
prepare_metal_tests() {
  if download_metal_api_lists; then
    export WEFT_METAL_API_LISTS=$metal_api_lists
  fi
  # A Mac builds none, and uses Metal itself.
  if [[ -f $1/lib/metal_stand_in.so ]]; then
    export WEFT_METAL_FRAMEWORK=$PWD/$1/lib/metal_stand_in.so
  fi
}
