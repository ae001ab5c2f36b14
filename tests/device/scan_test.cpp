// The scans, and reduce_by_key, which is one.
#include "algorithms.hpp"

#include <chrono>
#include <complex>

namespace weft_test {
namespace {

ALGORITHM_SUITE(Scan);

TEST_P(Scan, Sums) {
  for_trials(40'000, [&](const Trial& trial) {
    auto words = trial.items(scramble);
    Slice in(q, words, trial.offset(0));
    Slice<u32> out(q, trial.size, trial.offset(1));
    weft::exclusive_scan(trial.q, in.span(), out.span(), 5U);
    std::exclusive_scan(words.begin(), words.end(), words.begin(), 5U);
    EXPECT_TRUE(compare(out.read(), words));
  });
}

TEST_P(Scan, KeepsOrder) {
  for_trials(20'000, [&](const Trial& trial) {
    auto maps = trial.items(affine);
    Slice in(q, maps, trial.offset(0));
    Slice<Affine> out(q, trial.size, trial.offset(1));
    weft::inclusive_scan(trial.q, in.span(), out.span(), Compose{});
    std::inclusive_scan(maps.begin(), maps.end(), maps.begin(), Compose{});
    EXPECT_TRUE(compare(out.read(), maps));
  });
}

TEST_P(Scan, InPlace) {
  for_trials(20'000, [&](const Trial& trial) {
    auto maps = trial.items(affine);
    Slice both(q, maps, trial.offset(0));
    weft::exclusive_scan(trial.q, both.span(), both.span(), affine(1), Compose{});
    std::exclusive_scan(maps.begin(), maps.end(), maps.begin(), affine(1), Compose{});
    EXPECT_TRUE(compare(both.read(), maps));
  });
}

TEST_P(Scan, BytesAddUpInTheOutputsType) {
  for_trials(30'000, [&](const Trial& trial) {
    const auto bytes = trial.items([](u32 seed) { return static_cast<u8>(scramble(seed)); });
    Slice in(q, bytes, trial.offset(0));
    Slice<u32> out(q, trial.size, trial.offset(1));
    weft::inclusive_scan(trial.q, in.span(), out.span());
    std::vector<u32> wanted(bytes.begin(), bytes.end());
    std::inclusive_scan(wanted.begin(), wanted.end(), wanted.begin());
    EXPECT_TRUE(compare(out.read(), wanted));
  });
}

TEST_P(Scan, SignedItemsAddUpInAWiderUnsignedOutput) {
  const auto flags = filled<std::int8_t>(1000, 1);
  buffer<u32> places(q, 1000);
  weft::inclusive_scan(q, flags, places);
  EXPECT_TRUE(compare(q.read(places), tabulate(1000, [](u32 i) { return i + 1; })));
}

// These are the types that scans, reduce_by_key and segmented_reduce accumulate in.
template <class T, class Out, class Op = std::plus<>>
using accumulator = weft::detail::algorithms::widened<T, std::span<Out>, Op>;
static_assert(std::is_same_v<accumulator<i32, u64>, u64> && std::is_same_v<accumulator<i32, u32>, u32>);
static_assert(std::is_same_v<accumulator<std::int8_t, u32, Compose>, i64>, "an operator may compare negative items");
static_assert(std::is_same_v<accumulator<i32, float>, i64> && std::is_same_v<accumulator<i32, double>, double>);
static_assert(std::is_same_v<accumulator<half, bfloat16>, float>);
static_assert(std::is_same_v<accumulator<half, i32>, float>);
static_assert(std::is_same_v<accumulator<u64, u8>, u64> && std::is_same_v<accumulator<float, i64>, float>);
static_assert(std::is_same_v<accumulator<std::complex<float>, std::complex<double>>, std::complex<double>>);
static_assert(std::is_same_v<accumulator<std::chrono::duration<u8>, std::chrono::seconds>, std::chrono::seconds>);

TEST_P(Scan, BigItems) {
  const auto join = [](Record a, const Record& b) {
    for (u32 i = 1; i < a.words.size(); ++i) a.words[i] += b.words[i];
    return a;
  };
  for_trials(9'000, [&](const Trial& trial) {
    auto records = trial.items(record);
    Slice in(q, records, trial.offset(0));
    Slice<Record> out(q, trial.size, trial.offset(1));
    weft::inclusive_scan(trial.q, in.span(), out.span(), join);
    std::inclusive_scan(records.begin(), records.end(), records.begin(), join);
    EXPECT_TRUE(compare(out.read(), records));
  });
}

TEST_P(Scan, ReproducibleFloatsDoNotDependOnTheSchedule) {
  const auto values = tabulate(is_emulated() ? 50'001 : 3'000'001, [](u32 i) { return scramble(i) * 0x1p-32F; });
  const buffer in(q, values);
  buffer<float> out(q, values.size());
  weft::inclusive_scan(q, in, out, std::plus{}, scan_mode::reproducible);
  const auto first = q.read(out);
  EXPECT_NEAR(first.back(), std::accumulate(values.begin(), values.end(), 0.0), first.back() * 1e-5);
  const tunables_override reversed({.reverse_tile_order = true});
  weft::inclusive_scan(q, in, out, std::plus{}, scan_mode::reproducible);
  EXPECT_TRUE(compare(q.read(out), first));
}

TEST_P(Scan, ReducesByKey) {
  for_trials(20'000, [&](const Trial& trial) {
    const auto maps = trial.items(affine);
    std::vector<u32> keys, wanted_keys;
    std::vector<Affine> wanted;
    for (u32 i = 0; i < trial.size; ++i) {
      if (i == 0 || scramble(i) % (1U << trial.seed * 5 % 14) == 0) {
        wanted_keys.push_back(wanted_keys.size() % 3);
        wanted.push_back(maps[i]);
      } else {
        wanted.back() = Compose{}(wanted.back(), maps[i]);
      }
      keys.push_back(wanted_keys.back());
    }
    Slice in_keys(q, keys, trial.offset(0));
    Slice in(q, maps, trial.offset(1));
    const std::size_t room = trial.seed % 3 == 0 ? wanted.size() : trial.size;
    Slice<u32> out_keys(q, room, trial.offset(2));
    Slice<Affine> out(q, room, trial.offset(3));
    ASSERT_EQ(weft::reduce_by_key(trial.q, in_keys.span(), in.span(), out_keys.span(), out.span(), Compose{}),
              wanted.size());
    EXPECT_TRUE(compare(out_keys.read(wanted.size()), wanted_keys));
    EXPECT_TRUE(compare(out.read(wanted.size()), wanted));
  });
}

TEST_P(Scan, RefusesBadRanges) {
  auto words = filled(20, 1U);
  const std::span<u32> all = words.span();
  EXPECT_TRUE(throws(errc::invalid_argument, {"weft::inclusive_scan", "overlap"},
                     [&] { weft::inclusive_scan(q, all.first(10), all.subspan(1, 10)); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"weft::exclusive_scan", "input is 10", "output is 9"},
                     [&] { weft::exclusive_scan(q, all.first(10), all.last(9)); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"the output"},
                     [&] { weft::exclusive_scan(q, all.first(10), std::span(words.data() + 15, 10)); }));
  EXPECT_TRUE(compare(q.read(words), std::vector(20, 1U)));
}

}  // namespace
}  // namespace weft_test
