// The standard kernels on more than 2^32 items. The bytes repeat with a prime period, so that results have formulas.
#include "algorithms.hpp"

namespace weft_test {
namespace {

constexpr std::size_t period = 251, periods = (std::size_t{1} << 32) / period + 999, size = period * periods;

class LongRanges : public AlgorithmTest {
 protected:
  void SetUp() override {
    AlgorithmTest::SetUp();
    if (IsSkipped()) return;
    SKIP_UNLESS_FULL("it takes 9 GiB");
    if (is_emulated()) GTEST_SKIP() << "it would take hours";
    if (limits().memory_bytes < 3 * size) GTEST_SKIP() << "it needs two buffers of over 4 GiB";
    bytes = buffer<u8>(q, size);
    q.for_each(size, [to = bytes.data()](std::size_t i) { to[i] = i % period; });
  }

  template <class Wanted> bool holds(std::span<const u8> items, const Wanted& wanted) const {
    auto is_wrong = filled(1, 0U);
    q.for_each(items.size(), [=, flag = is_wrong.data()](std::size_t i) {
      if (items[i] != static_cast<u8>(wanted(i))) atomic_store(*flag, 1);
    });
    return q.read(is_wrong)[0] == 0;
  }

  buffer<u8> bytes;
};

WEFT_INSTANTIATE_TEST_SUITE(LongRanges);

TEST_P(LongRanges, ReduceHistogramSelectScanAndSort) {
  EXPECT_EQ(weft::reduce(q, bytes, u64{0}), periods * (period * (period - 1) / 2));

  buffer<u64> counts(q, 256);
  weft::histogram(q, bytes, counts);
  EXPECT_TRUE(compare(q.read(counts), tabulate(256, [](u32 bin) { return u64{bin < period ? periods : 0}; })));
  {
    buffer<u8> out(q, size);
    EXPECT_EQ(weft::unique(q, bytes, out), size);
    EXPECT_TRUE(holds(out.span(), [](std::size_t i) { return i % period; }));
    weft::inclusive_scan(q, bytes, out);
    EXPECT_TRUE(holds(out.span(), [](std::size_t i) {
      return i / period * (period * (period - 1) / 2) + i % period * (i % period + 1) / 2;
    }));
  }
  weft::sort(q, bytes);
  EXPECT_TRUE(holds(bytes.span(), [](std::size_t i) { return i / periods; }));
}

}  // namespace
}  // namespace weft_test
