// The default device is one that the program has code for, and the advice for any other works.
// REQUIRES: x86_64-linux
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: grep -o ' cu[A-Z][A-Za-z0-9_]*' %root/runtime/backends/cuda/driver.hpp | tr -d ' ' | sort -u > all
// RUN: grep -o 'cu[A-Z][A-Za-z0-9_]*' %inputs/mock_cuda.c | grep -vxFf - all | sed 's/.*/-Wl,--defsym=&=succeed/' > rest
// RUN: clang -shared -fPIC %inputs/mock_cuda.c @rest -o libcuda.so.1
// RUN: export LD_LIBRARY_PATH=%t VK_DRIVER_FILES=none VK_ICD_FILENAMES=none OCL_ICD_VENDORS=none HIP_VISIBLE_DEVICES=-1
// RUN: unset WEFT_DEVICE
// RUN: weft++ --weft-targets=cuda,cpu %s -o usual
// RUN: env MOCK_CHIP=61 MOCK_DRIVER=12020 ./usual | grep -x 'launched on cuda:0'

// RUN: env MOCK_CHIP=52 MOCK_DRIVER=12020 ./usual | grep -x 'launched on cpu'
// RUN: env MOCK_CHIP=52 MOCK_DRIVER=12020 WEFT_DEVICE=cuda ./usual | grep 'is sm_52; Weft needs sm_60 or later'

// RUN: env MOCK_CHIP=86 MOCK_DRIVER=11040 ./usual | grep -x 'launched on cpu'
// RUN: env MOCK_CHIP=86 MOCK_DRIVER=11040 WEFT_DEVICE=cuda ./usual | grep 'driver for CUDA 11.4; update .* CUDA 11.8 or'

// No chip of that name can be compiled for.
// RUN: weft++ --weft-targets=sm_120,cpu %s -o new
// RUN: env MOCK_CHIP=110 MOCK_DRIVER=13000 ./new | grep -x 'launched on cpu'
// RUN: env MOCK_CHIP=110 MOCK_DRIVER=13000 WEFT_DEVICE=cuda ./new | grep -o -e '--weft-targets=.*' > advice
// RUN: weft++ @advice %s -o advised && env MOCK_CHIP=110 MOCK_DRIVER=13000 ./advised | grep -x 'launched on cuda:0'

// One file that is only for the processor does not take the whole program there.
// RUN: weft++ --weft-targets=cpu -Dmain=other -Dq=other_queue -c %s -o other.o
// RUN: weft++ --weft-targets=cuda,cpu %s other.o -o mixed
// RUN: env MOCK_CHIP=61 MOCK_DRIVER=12020 ./mixed | grep -x 'launched on cuda:0'
#include <weft/weft.hpp>

#include <cstdio>

// It is made before `main`.
const weft::queue q;  // NOLINT(bugprone-throwing-static-initialization)

int main() try {
  weft::buffer<int> out(q, 1);
  q.launch(weft::threads(1, 1), [out = out.data()] { *out = 1; });
  std::printf("launched on %s\n", q.device().name().c_str());
  return 0;
} catch (const weft::error& error) {
  std::puts(error.what());
  return 0;
}
