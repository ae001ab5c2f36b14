# shellcheck shell=bash
# Installs the other vendors' drivers and tools that work without their hardware. Source it after toolchain.sh.

# shellcheck source=scripts/debian.sh
source scripts/debian.sh

other_drivers=${cache:?}/other-drivers

# Takes a folder, a requirement, and the patterns of the files to take from its wheel.
unpack_wheel() {
  local folder=$1 wheel=$2 work=$1.partial
  shift 2
  [[ -d $folder ]] && return 0
  echo "Unpacking $wheel"
  python3 -m venv --clear "$work" && "$work/bin/pip" download --quiet --no-deps --only-binary :all: --dest "$work" "$wheel" &&
    unzip -q "$work"/*.whl "$@" -d "$work/files" && mv "$work/files" "$folder" && rm -r "$work"
}

install_current_mesa() {
  local root=$other_drivers/mesa-trixie
  unpack_from_debian "$root" trixie-backports mesa-vulkan-drivers mesa-drm-shim mesa-opencl-icd || return 1
  # rusticl has no setting for where its built-ins and headers are. These paths are as long, and start in the working folder.
  sed -E -i --follow-symlinks 's#/usr/lib/(clc/|llvm-)#usr//lib/\1#g' "$root"/usr/lib/*/libRusticlOpenCL.so.1
}

install_validation_layers() {
  [[ -d $other_drivers/validation-layers/share/vulkan ]] ||
    install_from_conda "$other_drivers/validation-layers" 'vulkan-validation-layers>=1.4.341'
}

# Exports what the tests need. Those whose driver is missing are skipped.
prepare_other_drivers() {
  local missing=0
  mkdir -p "$other_drivers"
  export WEFT_OTHER_DRIVERS=$other_drivers
  install_current_mesa || missing=1
  unpack_from_debian "$other_drivers/mesa-bookworm" bookworm-backports mesa-vulkan-drivers || missing=1
  unpack_from_debian "$other_drivers/intel-opencl" bookworm intel-opencl-icd || missing=1
  install_validation_layers || missing=1
  unpack_wheel "$other_drivers/hip-7" triton==3.9.0 'triton/backends/amd/include/*' || missing=1
  # Later ones no longer assemble for Pascal.
  unpack_wheel "$other_drivers/cuda-12" nvidia-cuda-nvcc-cu12==12.9.86 'nvidia/cuda_nvcc/bin/ptxas' || missing=1
  ((missing == 0)) && return
  echo "Could not install all of the other vendors' drivers." >&2
  [[ ${CI-} != true ]]
}
