// What the tests of the algorithms on sorted ranges and keys share.
#pragma once

#include "algorithms.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define LONG_KERNEL_SUITE(Suite) \
  using Suite = LongKernelTest;  \
  WEFT_INSTANTIATE_TEST_SUITE(Suite)
// NOLINTEND(bugprone-macro-parentheses)

namespace weft_test {

/// `check` runs the same tiers as a software driver does, without first compiling them for seconds.
class LongKernelTest : public AlgorithmTest {
 protected:
  void SetUp() override {
    AlgorithmTest::SetUp();
    if (IsSkipped() || !is_emulated() || q.device().target() == target::check) return;
    SKIP_UNLESS_FULL("a software driver is slow to compile these kernels");
  }
};

/// Orders words by their upper part, so that the lower part shows which of two equal keys went where. Keys whose
/// upper part is `unordered` compare as NaN does.
struct ByUpperPart {
  static constexpr u32 shift = 12;

  bool operator()(u32 a, u32 b) const {
    return a >> shift != unordered && b >> shift != unordered && a >> shift < b >> shift;
  }

  u32 unordered = ~0U;
};

/// Random keys for `ByUpperPart`. The trial decides whether nearly all differ, or many or all are equal.
inline std::vector<u32> tied_keys(const Trial& trial, std::size_t size, u32 salt = 0) {
  const std::size_t kinds[] = {trial.size + 1, 5, 1 << 20, trial.size / 40 + 2, trial.size / 3 + 1, 1, trial.size + 1};
  return tabulate(size, [&](u32 i) {
    const u64 bits = scramble_wide(scramble(trial.seed + 99 * salt) + i);
    return static_cast<u32>((bits >> 32) % kinds[trial.seed % 7] << ByUpperPart::shift |
                            bits % (1 << ByUpperPart::shift));
  });
}

inline std::vector<u32> sorted_keys(const Trial& trial, std::size_t size, u32 salt = 0) {
  auto keys = tied_keys(trial, size, salt);
  std::ranges::sort(keys);
  return keys;
}

/// The indices of `keys` in the order of a stable sort.
template <class Key, class Less> std::vector<u32> ranking(const std::vector<Key>& keys, const Less& less) {
  auto order = tabulate(keys.size(), [](u32 i) { return i; });
  std::ranges::sort(order,
                    [&](u32 a, u32 b) { return a < b ? !less(keys[b], keys[a]) : a != b && less(keys[a], keys[b]); });
  return order;
}

template <class T> std::vector<T> picked(const std::vector<T>& items, const std::vector<u32>& indices) {
  return tabulate(indices.size(), [&](u32 i) { return items[indices[i]]; });
}

}  // namespace weft_test
