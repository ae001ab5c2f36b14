// Which devices the back end finds, and a library that is loaded from a file.
// REQUIRES: metal-stand-in
// RUN: rm -rf %t && mkdir -p "%t/déjà vu" && cd "%t/déjà vu"
// RUN: env METAL_STAND_IN_GPUS=intel,amd,old METAL_STAND_IN_MACOS=14 weft devices | FileCheck %s --check-prefix=LIST
// LIST: metal:0: Stand-in for a discrete GPU
// LIST-NEXT: has not run on hardware
// LIST-NEXT: mac2, version 310
// LIST: metal:1: Stand-in for an integrated GPU
// LIST: subgroup size 8
// LIST-NOT: metal:2
// RUN: env METAL_STAND_IN_MACOS=12 weft devices | grep 'metal is absent: .* lacks Metal 3'
// RUN: env METAL_STAND_IN_GPUS=virtual METAL_STAND_IN_MACOS=14 weft devices | grep 'metal is absent: .* before macOS 15'
// RUN: env METAL_STAND_IN_GPUS=virtual weft devices | FileCheck %s --check-prefix=VIRTUAL
// VIRTUAL: metal:0: Stand-in for the Apple Paravirtual device
// VIRTUAL: apple5, version 320
// VIRTUAL: subgroup size 32
// RUN: env METAL_STAND_IN_GPUS=none weft devices | grep 'metal is absent: Metal finds no GPU'
// RUN: env WEFT_METAL_FRAMEWORK=./missing weft devices | grep 'metal is absent: cannot load Metal'
// RUN: env WEFT_METAL_FRAMEWORK= weft devices | grep 'metal is absent: Metal is a part of macOS'

// The library's kernel is changed, to show that it is the one that runs.
// RUN: weft++ --weft-targets=metal %s -o program && weft dump program --target=metal --output-dir=msl
// RUN: (printf 'MTLB\0'; sed 's/12345u/54321u/' msl/*.metal) > changed.metallib
// RUN: printf 'MTLB\0' > empty.metallib
// RUN: export WEFT_DEVICE=metal
// RUN: env WEFT_METAL_LIBRARY="$PWD/changed.metallib" ./program | grep -x 54321
// RUN: env WEFT_METAL_LIBRARY=empty.metallib METAL_STAND_IN_MACOS=13 ./program | grep -x 12345
// RUN: env WEFT_METAL_LIBRARY=program ./program | grep 'cannot load the Metal library program: Invalid library'
// RUN: env WEFT_METAL_LIBRARY="$(printf '\377')" ./program | grep -a 'only UTF-8'
#include <weft/weft.hpp>

#include <cstdio>

int main() try {
  const weft::queue q;
  weft::buffer<unsigned> out(q, 1);
  q.launch(weft::threads(1, 1), [out = out.data()] { *out = weft::subgroup::shuffle(12345U, 0); });
  std::printf("%u\n", q.read(out)[0]);
} catch (const weft::error& error) {
  std::puts(error.what());
}
