// Checks a product's views before anything is written.
#pragma once

#include <weft/gemm/operands.hpp>

#include <string>

namespace weft::detail::algorithms::gemm {

template <class View> using view_element = View::element_type;

template <class View>
inline constexpr bool is_strided = std::is_same_v<View, strided_view<view_element<View>, View::rank()>>;

/// Returns a view as a batch of matrices, in which a dimension with one element has a stride of 0.
template <class View> strided_view<view_element<View>, 3> as_batch(const View& given) {
  std::array<size_t, 3> extents{1, 1, 1};
  std::array<ptrdiff_t, 3> strides{};
  for (size_t d = 0; d < View::rank(); ++d) {
    extents[d + 3 - View::rank()] = given.extent(d);
    strides[d + 3 - View::rank()] = given.extent(d) == 1 ? 0 : given.stride(d);
  }
  return {given.data(), extents, strides};
}

[[noreturn]] inline void refuse(const std::string& why) { throw error(errc::invalid_argument, "weft::gemm: " + why); }

/// The addresses from a view's lowest element to just past its highest.
struct address_range {
  template <class T> address_range(const queue& q, const strided_view<T, 3>& matrix, const char* name) {
    if (matrix.empty()) return;
    size_t below = 0, above = 1;
    for (size_t d = 0; d < 3; ++d) {
      size_t &side = matrix.stride(d) < 0 ? below : above, span = 0;
      if (__builtin_mul_overflow(matrix.extent(d) - 1, distance(matrix.stride(d)), &span) ||
          __builtin_add_overflow(side, span, &side) || side > PTRDIFF_MAX / 16)
        refuse(name + std::string(" reaches further than any buffer"));
    }
    first = reinterpret_cast<std::uintptr_t>(matrix.data()) - below * sizeof(T);
    end = first + (below + above) * sizeof(T);
    check(abi::check_range(handle_of(q), reinterpret_cast<const void*>(first), below + above, sizeof(T), "weft::gemm",
                           name));
  }

  static size_t distance(ptrdiff_t stride) { return stride < 0 ? 0 - static_cast<size_t>(stride) : stride; }
  bool overlaps(const address_range& other) const { return first < other.end && other.first < end; }

  std::uintptr_t first = 0, end = 0;
};

/// Whether no two indices give the same element, which is sure if each stride exceeds all that the smaller strides
/// cover.
template <class T> bool has_distinct_elements(const strided_view<T, 3>& matrix) {
  std::array<std::pair<size_t, size_t>, 3> dimensions;
  for (size_t d = 0; d < 3; ++d) dimensions[d] = {address_range::distance(matrix.stride(d)), matrix.extent(d)};
  std::ranges::sort(dimensions);
  size_t covered = 1;
  for (const auto& [stride, extent] : dimensions) {
    if (extent > 1 && stride < covered) return false;
    covered += (extent - 1) * stride;
  }
  return true;
}

template <class T> struct product {
  source<T> left, right;
  /// An operand that overlaps the result is read from a copy.
  bool left_overlaps_result, right_overlaps_result;
};

/// Checks the three views, and returns them as the kernels take them. An operand that is a single matrix is used for
/// every batch. With `may_swap`, a column-major result is computed as the transposed product.
template <class T, class Out>
std::pair<product<T>, destination<Out>> checked_product(const queue& q, strided_view<const T, 3> a,
                                                        strided_view<const T, 3> b, strided_view<Out, 3> c,
                                                        bool a_is_single, bool b_is_single, bool may_swap) {
  const auto shape = [](const auto& matrix) {
    return (matrix.extent(0) == 1 ? "" : decimal(matrix.extent(0)) + " of ") + decimal(matrix.extent(1)) + " x " +
           decimal(matrix.extent(2));
  };
  const auto shapes = [&] { return "a is " + shape(a) + ", b is " + shape(b) + " and c is " + shape(c); };
  if (a.extent(2) != b.extent(1)) refuse("a's columns and b's rows differ: " + shapes());
  if (c.extent(1) != a.extent(1) || c.extent(2) != b.extent(2))
    refuse("c must have a's rows and b's columns: " + shapes());
  if ((!a_is_single && a.extent(0) != c.extent(0)) || (!b_is_single && b.extent(0) != c.extent(0)))
    refuse("the numbers of matrices differ: " + shapes());
  if (c.empty()) return {};
  constexpr size_t max_size = size_t{1} << 30;
  if (std::max({c.extent(0), c.extent(1), c.extent(2), a.extent(2)}) > max_size)
    refuse("a size is over the limit of 2^30: " + shapes());

  const address_range of_a(q, a, "a"), of_b(q, b, "b"), of_c(q, c, "c");
  if (!has_distinct_elements(c)) refuse("c's strides make its rows, columns or matrices overlap");
  const auto has_rows = [&] { return c.stride(2) == 1 || c.extent(2) == 1; };
  const bool swaps = may_swap && !has_rows() && c.stride(1) == 1;
  if (swaps) {
    a = std::exchange(b, a.transposed()).transposed();
    c = c.transposed();
  }
  const sizes size{uint32_t(c.extent(0)), uint32_t(c.extent(1)), uint32_t(c.extent(2)), uint32_t(a.extent(2))};
  const bool is_aligned =
      has_rows() && c.stride(0) >= 0 && c.stride(1) >= 0 &&
      (reinterpret_cast<std::uintptr_t>(c.data()) | (c.stride(0) | c.stride(1)) * sizeof(Out)) % 16 == 0;
  return {{{a.data(), a.stride(0), a.stride(1), a.stride(2)},
           {b.data(), b.stride(0), b.stride(2), b.stride(1)},
           of_c.overlaps(swaps ? of_b : of_a),
           of_c.overlaps(swaps ? of_a : of_b)},
          {c.data(), c.stride(0), c.stride(1), c.stride(2), size, is_aligned, swaps}};
}

}  // namespace weft::detail::algorithms::gemm
