// The host thread's rounding, flushing and traps reach no kernel, nor the threads that a driver starts.
// REQUIRES: x86_64-linux
// RUN: weft++ -O1 -g %s -o %t
// RUN: for device in check $(weft devices | sed -n 's/^\([a-z]*\(:[0-9]*\)\{0,1\}\): .*/\1/p'); do \
// RUN:   env WEFT_DEVICE=$device %t > %t.usual && env WEFT_DEVICE=$device %t odd > %t.odd && diff %t.usual %t.odd && \
// RUN:   FileCheck %s < %t.odd || exit 1; done
// CHECK: 0.667
// CHECK: the thread keeps its settings
#include <weft/weft.hpp>

#include <pmmintrin.h>
#include <array>
#include <cfenv>
#include <cmath>
#include <cstdio>
#include <functional>
#include <string_view>

int main(int argc, char** /*argv*/) {
  if (argc > 1) {
    std::fesetround(FE_DOWNWARD);
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
  }
  const auto settings = [] {
    return std::array<unsigned, 2>{_mm_getcsr() & ~_MM_EXCEPT_MASK, static_cast<unsigned>(std::fegetround())};
  };
  const auto before = settings();

  const weft::queue q;
  // The waiting thread runs the small launches on cpu, and workers help with the large one.
  for (const std::size_t size : {16, 16, 16, 100'000}) {
    constexpr float samples[] = {3, 0, 2e38F, 1e-40F, -1};
    std::vector<float> numbers(size);
    for (std::size_t i = 0; i < size; ++i) numbers[i] = samples[i % std::size(samples)];
    weft::buffer data(q, numbers);
    q.for_each(size, [data = data.span()](std::size_t i) {
      const float x = data[i];
      data[i] = i % 3 == 0 ? 1 / x : i % 3 == 1 ? x * x : std::sqrt(x) + 0.1F;
    });
    numbers = q.read(data);
    std::printf("%zx\n",
                std::hash<std::string_view>()({reinterpret_cast<const char*>(numbers.data()), size * sizeof(float)}));
  }
  q.for_each(1, [](std::size_t) { std::printf("%.3f\n", 2.F / 3); });
  q.wait();
  if (settings() == before) std::puts("the thread keeps its settings");
}
