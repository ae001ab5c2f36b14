# shellcheck shell=bash
# Finds or installs what ./dev needs. Written for bash 3.2, which is what macOS has.

on_macos() { [[ $(uname) == Darwin ]]; }
core_count() { nproc 2>/dev/null || sysctl -n hw.ncpu; }

cache=${XDG_CACHE_HOME:-$HOME/.cache}/weft
if on_macos; then
  cache=${XDG_CACHE_HOME:-$HOME/Library/Caches}/weft
  if homebrew=$(brew --prefix 2>/dev/null); then
    # Homebrew keeps the OpenCL headers out of its common folder.
    export CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$homebrew/opt/opencl-headers:$homebrew
    export LIBRARY_PATH=${LIBRARY_PATH:+$LIBRARY_PATH:}$homebrew/lib PATH=$homebrew/bin:$PATH
  fi
fi
python_linters=$cache/python-linters
actionlint=$cache/actionlint

# Lets one cache serve every checkout.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1

packages_for() {
  case $1 in
    build)
      echo clang-22 libclang-22-dev llvm-22-dev llvm-22-tools lld-22 g++ cmake ninja-build ccache libpng-dev
      echo spirv-headers spirv-tools libvulkan-dev opencl-c-headers
      ;;
    test)
      echo libgtest-dev libgmock-dev python3 vulkan-validationlayers ocl-icd-libopencl1 pocl-opencl-icd
      echo libc++-22-dev libc++abi-22-dev python3-venv unzip gdb clangd-22 libglm-dev libeigen3-dev
      echo libopenmpi-dev openmpi-bin libdlpack-dev glslang-tools python3-numpy git make dpkg-dev file
      echo nlohmann-json3-dev libpcre2-dev
      ;;
    web) echo python3 ;;
    browser) echo chromium ;;
    package) echo dpkg-dev file ;;
    lint)
      echo clang-format-22 clang-tidy-22 python3-clang-22 shellcheck python3-venv git
      echo libopenblas-dev libtbb-dev nlohmann-json3-dev
      echo libboost-dev libimath-dev libfast-float-dev libstb-dev
      ;;
    bench) echo oclgrind libfftw3-dev libopenblas-dev libtbb-dev nlohmann-json3-dev ;;
    full)
      echo qemu-user g++-aarch64-linux-gnu libclang-rt-22-dev
      echo libboost-dev libimath-dev libfast-float-dev libstb-dev
      ;;
  esac
}

formulae_for() {
  case $1 in
    build) echo llvm@22 cmake ninja ccache libpng spirv-headers spirv-tools vulkan-headers opencl-headers ;;
    test) echo lld googletest lit python3 vulkan-loader molten-vk glm eigen open-mpi dlpack glslang nlohmann-json pcre2 ;;
    lint) echo shellcheck actionlint ;;
  esac
}

install_formulae() {
  local group formula missing=()
  for group; do
    for formula in $(formulae_for "$group"); do
      # Each installed formula has a link there, also under its aliases.
      [[ -e $homebrew/opt/$formula ]] || missing+=("$formula")
    done
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  rm -f build*/options # CMake must look for them again.
  brew install "${missing[@]}" || echo "Could not install them all; looking for what is there." >&2
}

# Installs the named groups with Homebrew or from Debian's packages. Other systems must have them already.
install_packages() {
  if on_macos; then
    [[ -z $homebrew ]] || install_formulae "$@"
    return
  fi
  command -v apt-get >/dev/null || return 0
  local group package missing=() as_root=()
  for group; do
    for package in $(packages_for "$group"); do
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  rm -f build*/options # CMake must look for them again.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" ||
    echo "Could not install them all; looking for what is there." >&2
}

# Takes a folder, and the packages of conda-forge's to put there.
install_from_conda() {
  command -v micromamba >/dev/null || return 1
  echo "Installing ${*:2}"
  micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

install_python_linters() {
  [[ -x $python_linters/bin/ruff && -x $python_linters/bin/mypy ]] && return 0
  python3 -m venv --clear "$python_linters"
  "$python_linters/bin/pip" install --quiet 'ruff==0.14.*' 'mypy==1.18.*'
}

install_actionlint() {
  command -v actionlint >/dev/null || [[ -x $actionlint/bin/actionlint ]] || install_from_conda "$actionlint" actionlint ||
    echo "micromamba is missing or cannot install actionlint." >&2
}

# Sets `llvm` to the prefix of an LLVM 22 with Clang.
find_llvm() {
  local config
  for config in ${LLVM_PREFIX:+"$LLVM_PREFIX/bin/llvm-config"} llvm-config-22 llvm-config \
    /usr/lib64/llvm22/bin/llvm-config "${homebrew:-/opt/homebrew}"/opt/llvm{@22,}/bin/llvm-config; do
    if [[ $("$config" --version 2>/dev/null) == 22.* ]]; then
      llvm=$("$config" --prefix)
      [[ -x $llvm/bin/clang++ ]] && return 0
    fi
  done
  cat >&2 <<'END'
Weft needs LLVM 22 and Clang 22 with their headers, and found none.
  Debian 12 and later:  apt-get install clang-22 libclang-22-dev llvm-22-dev llvm-22-tools lld-22
  Ubuntu:               the same packages, from LLVM's own apt repository (its llvm.sh 22 adds it)
  macOS:                xcode-select --install, then brew install llvm@22
  Elsewhere:            build LLVM 22 with -DLLVM_ENABLE_PROJECTS='clang;lld'
                        -DLLVM_LINK_LLVM_DYLIB=ON -DLLVM_INSTALL_UTILS=ON, and install it
If it is somewhere unusual, set LLVM_PREFIX to the folder that holds its bin/llvm-config.
Weft also needs CMake 3.25, Ninja, libpng, SPIRV-Tools, and the SPIR-V, Vulkan and OpenCL headers;
its tests need GoogleTest, lit, GLM and Eigen.
END
  exit 1
}
