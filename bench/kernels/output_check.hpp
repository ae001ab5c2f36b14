// Checks what a kernel wrote against a reference computed on the host.
#pragma once

#include <weft/weft.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

namespace bench {

struct Reference {
  std::function<double(std::size_t index)> element;
  double tolerance = 0;           ///< absolute
  std::size_t samples = 1 << 18;  ///< a longer output is compared at this many seeded places
  double outliers = 0;            ///< the share that may differ, where rounding changes a branch
};

/// A kernel's output buffer, whatever its element type.
class Output {
 public:
  template <class T> Output(const weft::queue& q, weft::buffer<T>& buffer) : size(buffer.size()) {
    T* const data = buffer.data();
    // No right answer is this large, and unlike NaN it is an integer too and equals itself.
    constexpr T mark = std::numeric_limits<T>::max();
    poison = [q, &buffer] { q.fill(buffer, T{mark}); };
    count_poisoned = [q, data, size = size] {
      weft::buffer<std::uint32_t> count(q, 1);
      q.fill(count, 0U);
      q.for_each(size, [data, count = count.data()](std::size_t i) {
        if (data[i] == mark) weft::atomic_add(*count, 1);
      });
      return q.read(count).front();
    };
    gather = [q, data](const std::vector<std::uint32_t>& indices) {
      const weft::buffer places(q, indices);
      weft::buffer<T> values(q, places.size());
      q.for_each(places.size(),
                 [data, from = places.data(), to = values.data()](std::size_t i) { to[i] = data[from[i]]; });
      const std::vector<T> gathered = q.read(values);
      return std::vector<double>(gathered.begin(), gathered.end());
    };
  }

  std::size_t size;
  std::function<void()> poison;
  std::function<std::uint32_t()> count_poisoned;
  std::function<std::vector<double>(const std::vector<std::uint32_t>& indices)> gather;
};

/// Computes the reference once, for all sides.
class OutputCheck {
 public:
  OutputCheck(Output output, const Reference& reference);

  /// Poisons the output and calls `run`. Throws, naming `who`, unless that wrote every element and
  /// the sampled ones are right.
  void verify(const std::string& who, const std::function<void()>& run) const;

 private:
  Output output_;
  double tolerance_, outliers_;
  std::vector<std::uint32_t> indices_;
  std::vector<double> expected_;
};

}  // namespace bench
