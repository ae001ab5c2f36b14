// A product on the CPU, after Goto and van de Geijn: operands are packed in panels, and a micro-tile of sums stays in
// registers.
#pragma once

#include <weft/gemm/operands.hpp>

namespace weft::detail::algorithms::gemm {

inline constexpr uint32_t vector_lanes = processor_lanes;

/// A group is one vector. These sizes keep its sums in the L2 cache, and a panel of the right operand in the L1 cache.
inline constexpr uint32_t micro_tile_rows = 6, tile_rows = 32 * micro_tile_rows, panel_depth = 256;
template <class Sum> inline constexpr uint32_t tile_columns = 1024 / sizeof(Sum);

/// Returns the number of vectors in a row of the micro-tile, which should fill three quarters of the registers.
template <class Sum> constexpr uint32_t micro_tile_vectors(bool has_avx512) {
  return has_avx512 ? 16 / sizeof(Sum) : 1;
}

/// A packed operand: strips of `width` rows or columns, in each of which the `width` elements for one index of the
/// depth are contiguous.
template <class Sum> struct panels {
  const Sum* at(uint32_t batch, uint32_t across, uint32_t k, uint32_t width, uint32_t depth) const {
    return data + batch * batch_stride + size_t{across} * depth + size_t{k} * width;
  }

  const Sum* data;
  size_t batch_stride;
};

/// The packing kernel. Each group fills `panel_depth` indices of a few strips, with zeros past the operand's edge.
template <uint32_t Width, class T>
void pack(source<T> from, uint32_t across, uint32_t depth, uint32_t strips, sum_of<T>* to) {
  only_for<target::cpu>();
  fixed_group_size<vector_lanes>();
  constexpr uint32_t together = 64 / Width;
  const uint32_t batch = group_id().z, first_k = group_id().y * panel_depth, end = min_of(first_k + panel_depth, depth);
  const uint32_t lane = local_id().x, first = group_id().x * together, last = min_of(first + together, strips);
  const auto copy = [&](uint32_t strip, uint32_t i, uint32_t k, const source<T>& known) {
    const size_t position = size_t{strip} * Width + i;
    to[((size_t{batch} * strips + strip) * depth + k) * Width + i] =
        position < across ? convert<sum_of<T>>(known.at(batch, position, k)) : 0;
  };
  if (Width % vector_lanes == 0 && from.across_stride == 1) {
    for (uint32_t k = first_k; k < end; ++k)
      for (uint32_t n = first * Width; n < last * Width; n += vector_lanes)
        copy(n / Width, n % Width + lane, k, {from.data, from.batch_stride, 1, from.depth_stride});
    return;
  }
  for (uint32_t strip = first; strip < last; ++strip) {
    for (uint32_t base = first_k; base < end; base += vector_lanes) {
      if (base + lane >= end) continue;
      for (uint32_t i = 0; i < Width; ++i)
        from.depth_stride == 1 ? copy(strip, i, base + lane, {from.data, from.batch_stride, from.across_stride, 1})
                               : copy(strip, i, base + lane, from);
    }
  }
}

template <uint32_t Vectors, class Sum>
void multiply_micro_tile(const Sum* a, const Sum* b, uint32_t depth, Sum* micro_tile, bool is_first) {
  const uint32_t lane = subgroup::lane();
  Sum sums[micro_tile_rows][Vectors];
  const auto each = [&](const auto& visit) {
    repeat<true>(micro_tile_rows * Vectors, [&](uint32_t n) { visit(n / Vectors, n % Vectors); });
  };
  each([&](uint32_t i, uint32_t j) { sums[i][j] = 0; });
#pragma unroll 4
  for (const Sum* const end = a + depth * micro_tile_rows; a != end; a += micro_tile_rows, b += Vectors * vector_lanes)
    each([&](uint32_t i, uint32_t j) { sums[i][j] += a[i] * (b + j * vector_lanes)[lane]; });
  each([&](uint32_t i, uint32_t j) {
    Sum& total = (micro_tile + i * tile_columns<Sum> + j * vector_lanes)[lane];
    total = is_first ? sums[i][j] : total + sums[i][j];
  });
}

template <class Sum, class Output> void by_vectors(panels<Sum> a, panels<Sum> b, Output out) {
  only_for<target::cpu>();
  fixed_group_size<vector_lanes>();
  constexpr uint32_t pitch = tile_columns<Sum>;
  const sizes& size = out.size;
  const output_tile own = own_tile<tile_rows, pitch>(size);
  const uint32_t rows = min_of(size.rows - own.row, tile_rows), columns = min_of(size.columns - own.column, pitch);
  Sum* const sums = shared<Sum[tile_rows * pitch]>();
  const auto multiply = [&]<uint32_t Vectors>() {
    constexpr uint32_t width = Vectors * vector_lanes;
    for (uint32_t k = 0; k < size.depth; k += panel_depth)
      for (uint32_t column = 0; column < columns; column += width)
        for (uint32_t row = 0; row < rows; row += micro_tile_rows)
          multiply_micro_tile<Vectors>(a.at(own.batch, own.row + row, k, micro_tile_rows, size.depth),
                                       b.at(own.batch, own.column + column, k, width, size.depth),
                                       min_of(size.depth - k, panel_depth), sums + row * pitch + column, k == 0);
  };
  on(target::cpu, 400) ? multiply.template operator()<micro_tile_vectors<Sum>(true)>()
                       : multiply.template operator()<1>();

  const auto write = [&](const Output& known) {
    for (uint32_t row = 0; row < rows; ++row)
      for (uint32_t first = 0; first < columns; first += vector_lanes)
        if (const uint32_t column = first + subgroup::lane(); column < columns)
          known.write(sums[row * pitch + column], own.batch, own.row + row, own.column + column);
  };
  if (out.column_stride != 1) return write(out);
  out.column_stride = 1;  // A constant stride lets the compiler store whole vectors.
  write(out);
}

template <uint32_t Width, class T> class packed {
 public:
  packed(const queue& q, const source<T>& from, const sizes& size, uint32_t across)
      : batches_(from.batch_stride == 0 ? 1 : size.batches),
        strips_(divide_up(across, Width)),
        copy_(q, size_t{batches_} * strips_ * Width * size.depth) {
    q.launch<pack<Width, T>>(
        {{divide_up(strips_, 64 / Width), divide_up(size.depth, panel_depth), batches_}, vector_lanes}, from, across,
        size.depth, strips_, copy_);
  }

  panels<sum_of<T>> operator*() const { return {copy_.data(), batches_ == 1 ? 0 : copy_.size() / batches_}; }

 private:
  uint32_t batches_, strips_;
  buffer<sum_of<T>> copy_;
};

template <class T, class Output>
void multiply_by_vectors(const queue& q, const source<T>& a, const source<T>& b, const Output& out) {
  using Sum = sum_of<T>;
  const packed<micro_tile_rows, T> left(q, a, out.size, out.size.rows);
  const auto launch = [&]<uint32_t Vectors>() {
    const packed<Vectors * vector_lanes, T> right(q, b, out.size, out.size.columns);
    q.launch<by_vectors<Sum, Output>>({tile_count(out.size, tile_rows, tile_columns<Sum>), vector_lanes}, *left, *right,
                                      out);
  };
  q.device().version() >= 400 ? launch.template operator()<micro_tile_vectors<Sum>(true)>()
                              : launch.template operator()<1>();
}

}  // namespace weft::detail::algorithms::gemm
