// gdb's backtrace of a crash names the kernel, and with -g its lines, and goes on into the runtime.
// REQUIRES: gdb
// RUN: rm -rf "%t é" && mkdir "%t é" && cp %s "%t é/my kernel.cpp" && cd "%t é"
// RUN: weft++ -O2 --weft-targets=cpu "my kernel.cpp" -o plain && weft++ -O2 -g --weft-targets=cpu "my kernel.cpp" -o lines
// RUN: env WEFT_DEVICE=cpu gdb -nx -batch -ex run -ex backtrace ./plain 2>&1 | FileCheck %s --check-prefixes=PLAIN,CHECK
// RUN: env WEFT_DEVICE=cpu gdb -nx -batch -ex run -ex backtrace ./lines 2>&1 | FileCheck %s --check-prefixes=LINES,CHECK
//
// -g leaves the machine code as it is.
// RUN: for program in plain lines; do weft dump $program --target=cpu --output-dir=$program.code > /dev/null; done
// RUN: %if x86_64-linux %{ diff -r plain.code lines.code %}
//
// The cache does not answer with the lines that the kernel had before it moved.
// RUN: (echo; cat %s) > "my kernel.cpp" && weft++ -O2 -g --weft-targets=cpu "my kernel.cpp" -o moved
// RUN: env WEFT_DEVICE=cpu gdb -nx -batch -ex run -ex backtrace ./moved 2>&1 | FileCheck %s --check-prefix=MOVED
#include <weft/weft.hpp>

// PLAIN: #0 {{.*}}scatter(float*, unsigned long)
void put(float* data, std::size_t far, float value) {
  for (std::size_t k = 0; k < far; ++k) data[k * far] = value += 1;
  // LINES: #0 {{.*}}put{{.*}} at {{.*}}my kernel.cpp:[[@LINE-1]]
  // MOVED: #0 {{.*}}put{{.*}} at {{.*}}my kernel.cpp:[[@LINE-1]]
}

void scatter(float* data, std::size_t far) {
  auto& tile = weft::shared<float[64]>();
  const unsigned i = weft::local_id().x;
  tile[i] = data[i];
  weft::group::barrier();
  put(data + i, far, tile[63 - i]);
  // LINES: #1 {{.*}}scatter{{.*}} at {{.*}}my kernel.cpp:[[@LINE-1]]
}

int main() {
  const weft::queue q;
  weft::buffer data(q, std::vector(64, 1.5F));
  q.launch<scatter>(weft::threads(64, 64), data, std::size_t{1} << 50);
  q.wait();
  // CHECK: {{libweft|weft::runtime}}
}
