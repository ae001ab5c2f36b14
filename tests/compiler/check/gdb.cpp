// gdb stops in a kernel, steps through it and prints its variables, however the host's code is optimised.
// REQUIRES: gdb
// RUN: rm -rf "%t é" && mkdir "%t é" && cp %s "%t é/my kernel.cpp" && cd "%t é"
// RUN: for level in -O0 -O2; do weft++ $level -g --weft-targets=cpu "my kernel.cpp" -o program && \
// RUN:   env WEFT_DEVICE=check gdb -nx -batch -ex 'break scaled if index == 5' -ex run -ex next -ex 'print product' \
// RUN:     -ex 'set variable product = 100' -ex finish -ex next -ex 'print i' -ex 'print tile[5]' -ex backtrace -ex delete \
// RUN:     -ex 'break weft_check_finding' -ex continue -ex 'frame 2' -ex 'print j' -ex continue \
// RUN:     ./program 2>&1 | FileCheck %s || exit 1; done
#include <weft/weft.hpp>

#include <cstdio>

float scaled(float value, unsigned index) {
  float product = value * static_cast<float>(index);
  // CHECK: scaled (value=1.5, index=5) at my kernel.cpp:[[@LINE-1]]
  // CHECK: $1 = 7.5
  return product;
}

void kernel(std::span<float> data) {
  auto& tile = weft::shared<float[8]>();
  const unsigned i = weft::local_id().x;
  tile[i] = scaled(data[i], i);
  weft::group::barrier();
  // CHECK: = 5
  // CHECK: = 100
  // CHECK: #0 kernel (data={{.*}}) at my kernel.cpp:[[@LINE-3]]
  data[i] = tile[7 - i];
}

int main() {
  const weft::queue q;
  weft::buffer data(q, std::vector(8, 1.5F));
  q.launch<kernel>(weft::threads(8, 8), data);
  std::printf("the host sees %g\n", q.read(data)[2]);
  std::fflush(stdout);
  // CHECK: the host sees 100
  q.for_each(9, [data = data.data()](std::size_t j) { data[j] = 0; });
  // CHECK: weft_check_finding
  // CHECK: my kernel.cpp:[[@LINE-2]]
  // CHECK: = 8
  // CHECK: out of bounds in global memory
}
