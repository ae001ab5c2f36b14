// What the fused kernels share. They keep scores out of memory, and move 16-bit elements in vectors of 16 bytes.
#pragma once

#include <weft/algorithms/rounded_pair.hpp>
#include <weft/algorithms/views.hpp>
#include <weft/attention/problem.hpp>

#include <optional>

namespace weft::detail::algorithms::attention {

inline constexpr uint32_t vector_features = 8, max_fused_features = 128;
/// Offsets within a block of tokens then fit in 32 bits.
inline constexpr ptrdiff_t max_token_stride = 1 << 23;
using feature_words = vec<uint32_t, 4>;

/// Declares that a kernel is for the targets that may have matrix units.
inline void declare_fused() { for_all_except<target::cpu, target::opencl, target::webgpu, target::check>(); }

/// Copies as many features as fit, and pads with zeros.
template <class T> void copy_features(const queue& q, const heads<const T>& from, const heads<T>& to) {
  q.for_each({to.extent(0) * to.extent(1), to.extent(2), to.extent(3)}, [=](size_t outer, size_t token,
                                                                            size_t feature) {
    const uint32_t batch = uint32_t(outer) / uint32_t(to.extent(1)), head = uint32_t(outer) % uint32_t(to.extent(1));
    to(batch, head, token, feature) = feature < from.extent(3) ? from(batch, head, token, feature) : T(0);
  });
}

template <class T> bool has_aligned_rows(const heads<T>& given) {
  for (size_t d = 0; d < 3; ++d)
    if (given.extent(d) != 1 && given.stride(d) <= 0) return false;
  return has_vector_rows(given, vector_features) && given.stride(2) < max_token_stride;
}

/// Provides heads whose rows are whole, aligned vectors: in place if they are so already, and otherwise as a copy.
template <class T> class aligned_heads {
  using element = std::remove_const_t<T>;

 public:
  aligned_heads(const queue& q, const heads<T>& given) : given_(given), aligned_(given) {
    if (has_aligned_rows(given)) return;
    const size_t features = divide_up(given.extent(3), vector_features) * vector_features;
    copy_.emplace(q, given.size() / given.extent(3) * features);
    const heads<element> copy = view(*copy_, given.extent(0), given.extent(1), given.extent(2), features);
    if constexpr (std::is_const_v<T>) copy_features<element>(q, given, copy);
    aligned_ = copy;
  }

  const heads<T>& operator*() const { return aligned_; }

  void write_back(const queue& q) const {
    if (copy_) copy_features<element>(q, aligned_, given_);
  }

 private:
  heads<T> given_, aligned_;
  std::optional<buffer<element>> copy_;
};

/// The order in which groups take the tiles of all heads. Within a section of heads, whose keys and values fit in the
/// cache, they take every head's first tile, then every head's second, and so on. The first tile should be the slowest.
struct tile_order {
  struct place {
    uint32_t head, tile;
  };

  tile_order(uint32_t all_heads, uint32_t tiles_each, size_t bytes_each)
      : heads(all_heads),
        tiles(tiles_each),
        section(divide_up(heads, divide_up(heads, max_of(cached_bytes / bytes_each, 1)))) {}

  uint32_t count() const { return heads * tiles; }
  place operator[](uint32_t number) const {
    const uint32_t first = number / (section * tiles) * section, rest = number - first * tiles;
    const uint32_t width = min_of(section, heads - first);
    return {first + rest % width, rest / width};
  }

  static constexpr size_t cached_bytes = 16 << 20;
  uint32_t heads, tiles, section;
};

/// Turns products of queries and keys into weights. Without a score function, the scale joins the exponential's factor,
/// and must be positive.
template <class Score> struct weighing {
  float score_of(float product, int32_t batch, int32_t head, int32_t query, int32_t key) const {
    return is_plain<Score> ? product : evaluate(function, product * scale, batch, head, query, key);
  }
  /// Returns the factor from `score_of` to the true score.
  float unit() const { return is_plain<Score> ? scale : 1; }
  float weight_of(float score, float shift) const {
    // A function may mask with a huge finite number, whose product with the factor would not cancel.
    return is_plain<Score> ? power(std::fma(score, scale * log2_e, -shift * (scale * log2_e)))
                           : power((score - shift) * log2_e);
  }
  /// Returns the factor on earlier weights when the shift grows. It is exactly 1 if the shift is the same.
  float shrinkage(float old_largest, float shift) const { return power((old_largest - shift) * (unit() * log2_e)); }
  /// Returns how far a score may exceed the shift, which lags behind the largest so that sums seldom have to shrink. A
  /// weight may then reach e to the power of 5, which `half` holds with ease.
  float lag() const { return fast::divide(5, unit()); }

  /// NVIDIA's instruction gives 0 for minus infinity through Vulkan too. Only a kernel by tiles may ask for its family.
  static float power(float x) {
    return on(target::vulkan) && tiles::matrix_unit::kind() == tiles::family::nvidia ? fast::exp2(x) : power_of_two(x);
  }

  float scale;
  Score function;
};

}  // namespace weft::detail::algorithms::attention
