// The standard library's wrappers leave no calls and no stack, even from unoptimised, instrumented host IR.
// RUN: %portable_ir -O0 %s | FileCheck %s --implicit-check-not="= alloca" --implicit-check-not=tbaa --implicit-check-not="call {{.*}}@_"
// RUN: %portable_ir -O2 -g -fsanitize=address,undefined -fprofile-instr-generate -fstack-protector-all %s \
// RUN:   | FileCheck %s --implicit-check-not="= alloca" --implicit-check-not=tbaa --implicit-check-not="call {{.*}}@_"
// RUN: %portable_ir -ffp-contract=off %s | FileCheck %s --check-prefix=STRICT --implicit-check-not=" contract"
#include <weft/weft.hpp>

#include <array>
#include <optional>
#include <ranges>
#include <variant>

struct Pair {
  float x, y;
};
Pair operator*(Pair a, float b) { return {a.x * b, a.y * b}; }
Pair operator+(Pair a, Pair b) { return {a.x + b.x, a.y + b.y}; }

// CHECK-LABEL: ; kernel fused(std::span<Pair>, std::optional<float>)
// CHECK: fmul contract float
// CHECK: fadd contract float
// STRICT: fmul float
void fused(std::span<Pair> pairs, std::optional<float> factor) {
  pairs[0] = pairs[1] * factor.value_or(2.f) + pairs[2];
}

// CHECK-LABEL: ; kernel views(int*, std::variant<int, float>)
// CHECK: store i32
void views(int* out, std::variant<int, float> start) {
  const std::array<int, 3> items{out[0], out[1], out[2]};
  int total = start.index() == 0 ? *std::get_if<int>(&start) : 0;
  for (const int square : items | std::views::transform([](int x) { return x * x; })) total += square;
  *out = total;
}

void launch(const weft::queue& q, std::span<Pair> pairs, int* out) {
  q.launch<fused>(weft::threads(1), pairs, 3.f);
  q.launch<views>(weft::threads(1), out, 1);
}
