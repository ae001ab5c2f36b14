// Compares calls with `par_unseq` against the standard library's own sequential algorithms. It does without
// GoogleTest, which is built for one standard library only.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <execution>
#include <numeric>
#include <random>
#include <vector>

#define ALL(range) (range).begin(), (range).end()

using Words = std::vector<std::uint32_t>;

/// Elements that compare equal by key, and show their order in `tag`.
struct Keyed {
  std::uint32_t key, tag;

  friend bool operator==(const Keyed&, const Keyed&) = default;
  friend bool operator<(const Keyed& a, const Keyed& b) { return a.key < b.key; }
};

inline std::vector<Keyed> keyed(const Words& keys, std::uint32_t first_tag = 0) {
  std::vector<Keyed> elements;
  elements.reserve(keys.size());
  for (const std::uint32_t key : keys) elements.push_back({key, first_tag++});
  return elements;
}

class Agreement {
 public:
  /// `trial(a, b, policy...)` gets two seeded inputs of one length, which it may change, and returns what it found.
  template <class Trial> void check(const char* name, const Trial& trial) {
    std::mt19937 random(2026);
    for (const std::size_t size : {0, 1, 2, 3, 33, 1000, 4097, 40'001}) {
      for (const std::uint32_t values : {2U, 50U, 1U << 30}) {
        Words a(size), b(size);
        for (Words* each : {&a, &b}) std::ranges::generate(*each, [&] { return random() % values; });
        Words own_a = a, own_b = b;
        if (trial(a, b, std::execution::par_unseq) == trial(own_a, own_b) && a == own_a && b == own_b) continue;
        std::fprintf(stderr, "%s disagrees for %zu elements below %u\n", name, size, values);
        ++failures_;
      }
    }
  }

  int status() const { return failures_ == 0 ? 0 : 1; }

 private:
  int failures_ = 0;
};
