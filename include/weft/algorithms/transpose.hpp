// Transposition through tiles in shared memory, so that loads and stores are both coalesced.
#pragma once

#include <weft/algorithms/items.hpp>
#include <weft/algorithms/ranges.hpp>

namespace weft::detail::algorithms {

inline constexpr uint32_t transpose_side = 32, transpose_rows = 4;

template <class T> void transpose_tiles(view<const T, 2> in, view<T, 2> out, uint32_t tiles_across) {
  fixed_group_size<transpose_side, transpose_rows>();
  constexpr uint32_t pitch = transpose_side + 1;  // Puts a column's items in different banks.
  T* const tile = shared<raw_array<T, transpose_side * pitch>>().data();
  const size_t top = size_t{group_id().x / tiles_across} * transpose_side;
  const size_t left = size_t{group_id().x % tiles_across} * transpose_side;
  const auto height = static_cast<uint32_t>(min_of(in.extent(0) - top, transpose_side));
  const auto width = static_cast<uint32_t>(min_of(in.extent(1) - left, transpose_side));
  const uint32_t x = local_id().x;
  const auto for_rows = [](uint32_t count, const auto& move) {
    if (count == transpose_side) {
#pragma unroll
      for (uint32_t y = 0; y < transpose_side; y += transpose_rows) move(y + local_id().y);
    } else {
      for (uint32_t y = local_id().y; y < count; y += transpose_rows) move(y);
    }
  };
  if (x < width) for_rows(height, [&](uint32_t y) { overwrite(tile[y * pitch + x], in(top + y, left + x)); });
  group::barrier();
  if (x < height) for_rows(width, [&](uint32_t y) { overwrite(out(left + y, top + x), tile[x * pitch + y]); });
}

/// Returns the memory from a view's lowest element to its highest.
template <class T> std::span<T> address_range_of(const view<T, 2>& matrix) {
  if (matrix.empty()) return {};
  const std::ptrdiff_t last_row = static_cast<std::ptrdiff_t>(matrix.extent(0) - 1) * matrix.stride(0);
  return {matrix.data() + min_of(last_row, 0), static_cast<size_t>(std::abs(last_row)) + matrix.extent(1)};
}

template <class T> void transpose(const dispatch_config& config, const view<const T, 2>& in, const view<T, 2>& out) {
  const argument_checker checker(config.q, "weft::transpose");
  const size_t height = in.extent(0), width = in.extent(1);
  if (out.extent(0) != width || out.extent(1) != height)
    checker.refuse("the input is " + decimal(height) + " by " + decimal(width) + ", but the output is " +
                   decimal(out.extent(0)) + " by " + decimal(out.extent(1)));
  const auto from = address_range_of(in);
  const auto to = address_range_of(out);
  checker.require_disjoint(checker.writes(to), checker.reads(from));
  if (width > 1 && std::cmp_less(std::abs(out.stride(0)), height)) checker.refuse("the output's rows overlap");
  if constexpr (sizeof(T) <= 16) {
    if (config.tier != tier::serial && min_of(height, width) >= transpose_side / 2) {
      const size_t across = divide_up(width, transpose_side);
      return config.q.launch<transpose_tiles<T>>(
          {.groups = {across * divide_up(height, transpose_side)}, .group_size = {transpose_side, transpose_rows}}, in,
          out, static_cast<uint32_t>(across));
    }
  }
  // Threads run along the longer side.
  const bool is_tall = height > width;
  const strided_view<const T, 2> source = is_tall ? in.transposed() : strided_view<const T, 2>(in);
  const strided_view<T, 2> target = is_tall ? strided_view<T, 2>(out) : out.transposed();
  config.q.for_each(source.extents(),
                    [=](size_t row, size_t column) { overwrite(target(row, column), source(row, column)); });
}

}  // namespace weft::detail::algorithms

namespace weft {

/// Sets `out(j, i)` to `in(i, j)`. The memory from one view's first element to its last must not overlap the other's.
/// The call does not wait.
template <class From, class T>
  requires std::is_same_v<std::remove_const_t<From>, T>
void transpose(const queue& q, const view<From, 2>& in, const view<T, 2>& out) {
  detail::algorithms::transpose<T>(detail::algorithms::dispatch_config(q), in, out);
}

}  // namespace weft
