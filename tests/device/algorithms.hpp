// What the tests of the standard kernels share. Each new type or operator costs seconds of compiling.
#pragma once

#include "fixture.hpp"

#include <weft/algorithms.hpp>

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <span>

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define ALGORITHM_SUITE(Suite) \
  using Suite = AlgorithmTest; \
  WEFT_INSTANTIATE_TEST_SUITE(Suite)
// NOLINTEND(bugprone-macro-parentheses)

namespace weft_test {

using weft::detail::algorithms::tier, weft::detail::algorithms::tunables, weft::detail::algorithms::tunables_override;

/// The map `x * scale + shift`. Composition is associative and far from commutative.
struct Affine {
  u32 scale, shift;
  friend bool operator==(const Affine&, const Affine&) = default;
};

inline Affine affine(u32 seed) { return {scramble(seed) | 1, scramble(~seed)}; }

struct Compose {
  Affine operator()(Affine a, Affine b) const { return {a.scale * b.scale, a.shift * b.scale + b.shift}; }
};

/// An item of an odd size, with no default constructor.
struct Colour {
  explicit Colour(u32 bits) : red(bits), green(bits >> 8), blue(bits >> 16) {}
  friend bool operator==(const Colour&, const Colour&) = default;

  u8 red, green, blue;
};

/// Too big for a thread to hold several.
struct Record {
  std::array<u32, 18> words;
  friend bool operator==(const Record&, const Record&) = default;
};

inline Record record(u32 seed) {
  Record made;
  for (u32& word : made.words) word = seed = scramble(seed);
  return made;
}

struct Trial {
  const queue& q;
  std::size_t size;
  u32 seed;

  /// A slice's offset in its buffer. Every other trial is aligned.
  std::size_t offset(u32 which) const { return seed % 2 == 0 ? 0 : scramble(seed + which) % 5; }

  template <class Make> auto items(const Make& make) const {
    return tabulate(size, [&](u32 i) { return make(scramble(i) + seed); });
  }
};

/// Part of a buffer, between bytes that nothing may change.
template <class T> class Slice {
 public:
  Slice(const queue& q, std::size_t size, std::size_t offset) : q_(q), whole_(q, offset + size + 3), offset_(offset) {
    q.fill(bytes_of(whole_.span()), guard);
  }
  Slice(const queue& q, const std::vector<T>& items, std::size_t offset) : Slice(q, items.size(), offset) {
    q.copy(items, span());
  }

  std::span<T> span() { return whole_.span().subspan(offset_, whole_.size() - offset_ - 3); }

  /// The first `count` items. All else must be as it was made.
  std::vector<T> read(std::size_t count) {
    for (const std::span<T> rest : {whole_.span().first(offset_), whole_.span().subspan(offset_ + count)})
      EXPECT_TRUE(compare(q_.read(bytes_of(rest)), std::vector(rest.size_bytes(), guard))) << "outside the result";
    return q_.read(span().first(count));
  }
  std::vector<T> read() { return read(span().size()); }

 private:
  static constexpr u8 guard = 0xa5;
  static std::span<u8> bytes_of(std::span<T> items) {
    return {reinterpret_cast<u8*>(items.data()), items.size_bytes()};
  }

  queue q_;
  buffer<T> whole_;
  std::size_t offset_;
};

class AlgorithmTest : public DeviceTest {
 protected:
  /// Whether kernels run far more slowly than on any real device.
  bool is_emulated() const;

  /// Runs `test` at awkward and seeded lengths up to about `max_size`, in each tier that the device can run, and with
  /// groups that stall.
  void for_trials(std::size_t max_size, const std::function<void(const Trial&)>& test) const;
};

}  // namespace weft_test
