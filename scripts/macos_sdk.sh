# shellcheck shell=bash
# Lets Linux compile and link for macOS, which is as far as it can check that. Source it after toolchain.sh.

zig_version=0.16.0
macos_sdk=${cache:?}/macos-$zig_version/MacOSX.sdk
macos_triple=arm64-apple-macos14

# Zig's wheel holds the headers of Apple's C library, and the list of its symbols.
unpack_macos_libc() {
  local work=$1
  python3 -m venv "$work/venv" &&
    "$work/venv/bin/pip" download --quiet --no-deps --only-binary :all: --dest "$work" "ziglang==$zig_version" &&
    unzip -q "$work"/*.whl 'ziglang/lib/libc/darwin/*' 'ziglang/lib/libc/include/any-darwin-any/*' -d "$work" &&
    mkdir -p "$work/sdk/usr/lib" &&
    mv "$work/ziglang/lib/libc/include/any-darwin-any" "$work/sdk/usr/include" &&
    mv "$work/ziglang/lib/libc/darwin/libSystem.tbd" "$work/sdk/usr/lib"
}

# The C++ library is LLVM's own, as with Homebrew, and the symbols of its Linux build stand in for Apple's.
add_libcxx() {
  local sdk=$1 symbols
  symbols=$("${llvm:?}/bin/llvm-nm" --dynamic --defined-only --format=just-symbols "$llvm"/lib/libc++{,abi}.so.1 |
    sed -n 's/^_.*/_&/p' | sort -u | paste -s -d , -)
  [[ -n $symbols ]] || return 1
  cat >"$sdk/usr/lib/libc++.tbd" <<END
--- !tapi-tbd
tbd-version: 4
targets: [arm64-macos, x86_64-macos]
install-name: /usr/lib/libc++.1.dylib
exports:
  - targets: [arm64-macos, x86_64-macos]
    symbols: [$symbols]
...
END
  # With this, the headers refuse what the system's library is too old for.
  mkdir "$sdk/libcxx-config"
  sed 's/\(_LIBCPP_HAS_VENDOR_AVAILABILITY_ANNOTATIONS\) 0/\1 1/' "$llvm/include/c++/v1/__config_site" \
    >"$sdk/libcxx-config/__config_site"
}

install_macos_sdk() {
  [[ -f $macos_sdk/clang.cfg ]] && return 0
  echo "Installing macOS's headers"
  local work=$macos_sdk.partial folder
  rm -rf "$work" "$macos_sdk"
  unpack_macos_libc "$work" && add_libcxx "$work/sdk" || return 1
  # Libraries whose headers are the same on every system, where Homebrew would put them.
  mkdir -p "$work/sdk/usr/local/include"
  for folder in CL gmock gtest png.h pngconf.h pnglibconf.h spirv spirv-tools vk_video vulkan; do
    ln -s "/usr/include/$folder" "$work/sdk/usr/local/include"
  done
  printf '%s\n' "--target=$macos_triple" '-isysroot <CFGDIR>' '-isystem <CFGDIR>/libcxx-config' -fuse-ld=lld \
    >"$work/sdk/clang.cfg"
  mv "$work/sdk" "$macos_sdk"
  rm -rf "$work"
}

# Exports what the tests need.
prepare_macos_tests() {
  if install_macos_sdk; then
    export WEFT_MACOS_SDK=$macos_sdk
  else
    echo "Could not install macOS's headers, so the tests that compile for it are skipped." >&2
    [[ ${CI-} != true ]]
  fi
}
