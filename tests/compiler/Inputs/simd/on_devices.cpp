// Runs every STRIDE-th case in kernels on the default device, and on the host.
#include "all_cases.hpp"

#include <weft/weft.hpp>

#include <utility>
#include <vector>

#ifndef STRIDE
#define STRIDE 1
#endif

namespace {

constexpr int cases_per_kernel = 12, chosen = (case_count + STRIDE - 1) / STRIDE;
constexpr std::size_t trials = 256;

/// Whether the host notes a denormal operand, or its result changes when it flushes them, as some devices always do.
bool depends_on_denormals(void (*run)(State&), State state, const State& wanted) {
#ifdef __x86_64__
  constexpr unsigned flags = 0x3f, denormal_flag = 2, flushing = 0x8040;
  const unsigned usual = _mm_getcsr() & ~flags;
  State copy = state;
  _mm_setcsr(usual);
  run(copy);
  if ((_mm_getcsr() & denormal_flag) != 0) return true;
  _mm_setcsr(usual | flushing);
  run(state);
  _mm_setcsr(usual);
#else
  constexpr std::uint64_t flushing = 1 << 24;
  const std::uint64_t usual = __arm_rsr64("fpcr");
  __arm_wsr64("fpcr", usual | flushing);
  run(state);
  __arm_wsr64("fpcr", usual);
#endif
  return std::memcmp(&state.result, &wanted.result, sizeof(Register)) != 0;
}

template <int... Numbers> int count_wrong(const weft::queue& q, const std::vector<State>& given) {
  std::vector<State> states;
  for (std::size_t i = 0; i < sizeof...(Numbers); ++i) states.insert(states.end(), given.begin(), given.end());
  weft::buffer on_device(q, states);
  q.for_each(trials, [all = on_device.data()](std::size_t i) { ((Case<Numbers>::run(all[i]), i += trials), ...); });
  const std::vector<State> got = q.read(on_device);
  const bool may_flush = q.device().target() == weft::target::vulkan || q.device().target() == weft::target::opencl;
  std::size_t first = 0;
  const auto is_wrong = [&](const Description& description, void (*run)(State&)) {
    std::size_t i = std::exchange(first, first + trials);
    return !std::ranges::all_of(given, [&](const State& start) {
      State wanted = start;
      run(wanted);
      const State& result = got[i++];
      return (may_flush && depends_on_denormals(run, start, wanted)) || agrees(description, result, wanted);
    });
  };
  int wrong = 0;
  ((wrong += is_wrong(Case<Numbers>::description, Case<Numbers>::run)), ...);
  return wrong;
}

template <int First> int count_wrong_from(const weft::queue& q, const std::vector<State>& given) {
  if constexpr (First >= chosen) {
    return 0;
  } else {
    const int wrong = [&]<int... Steps>(std::integer_sequence<int, Steps...>) {
      return count_wrong<(First + Steps) * STRIDE...>(q, given);
    }(std::make_integer_sequence<int, std::min(cases_per_kernel, chosen - First)>());
    return wrong + count_wrong_from<First + cases_per_kernel>(q, given);
  }
}

}  // namespace

int main() {
  Random random(1);
  std::vector<State> given(trials);
  for (State& state : given) state = any_state(random);
  const int wrong = count_wrong_from<0>(weft::queue(), given);
  std::printf("%d of %d cases are wrong\n", wrong, chosen);
  return wrong == 0 ? 0 : 1;
}
