// The matrices of a product, in the forms that its kernels take.
#pragma once

#include <weft/algorithms/config.hpp>
#include <weft/algorithms/rounded_pair.hpp>
#include <weft/tiles.hpp>

#include <optional>

namespace weft::detail::algorithms::gemm {

using std::ptrdiff_t;
using tiles::convert, tiles::repeat;

template <class T> inline constexpr bool is_fp8 = tiles::one_of<T, fp8_e4m3, fp8_e5m2>;

struct sizes {
  uint32_t batches, rows, columns, depth;
};

/// An operand with any strides. `across` indexes the left operand's rows, or the right operand's columns.
template <class T> struct source {
  const T& at(size_t batch, size_t across, size_t depth) const {
    return data[static_cast<ptrdiff_t>(batch) * batch_stride + static_cast<ptrdiff_t>(across) * across_stride +
                static_cast<ptrdiff_t>(depth) * depth_stride];
  }

  const T* data;
  ptrdiff_t batch_stride, across_stride, depth_stride;
};

/// The number of elements that kernels load at once. Each line of a `pitched_operand` is a whole number of such
/// vectors.
template <class T> inline constexpr uint32_t vector_width_of = sizeof(T) < 4 ? 16 / sizeof(T) : 4;

/// An operand that is stored as lines, which are contiguous rows or columns. Each line starts at a multiple of 16
/// bytes.
template <class T> struct pitched_operand {
  using value_type = T;
  using line_type = const T*;

  /// Returns a batch's first element as constant memory, whose loads need not finish before a barrier.
  const T* start(uint32_t batch) const { return constant_pointer<T>(data).get() + batch * batch_stride; }
  source<T> as_source() const {
    const auto pitch = static_cast<ptrdiff_t>(stride);
    return {data, static_cast<ptrdiff_t>(batch_stride), along_depth ? pitch : 1, along_depth ? 1 : pitch};
  }

  const T* data;
  size_t batch_stride, stride;
  uint32_t across, depth;  ///< The sizes, including the zeros that pad a line's last vector.
  bool along_depth;
};

/// A left operand whose vectors lie anywhere, as the patches of a convolution do. `line(batch, row)` and `position(k)`
/// work out what depends on one index alone, and `find` gives the vector there, or says that it is zeros.
template <class Operand>
concept gathered_operand = requires(const Operand& from) { from.find(from.line(0, 0), from.position(0)); };

template <class T> struct found_vector {
  const T* address;
  bool exists;
};

/// The direction in which an operand's lines run, as far as its type shows. Each possible direction costs a kernel.
enum class major_order : std::uint8_t { along_depth, across, either };

constexpr major_order major_order_of(bool along_depth) {
  return along_depth ? major_order::along_depth : major_order::across;
}

/// Returns an operand as a `pitched_operand`, if it already has that layout with lines that run in this order.
template <class T>
std::optional<pitched_operand<T>> in_place(const source<T>& from, uint32_t across, uint32_t depth, major_order order) {
  for (const bool along_depth : {true, false}) {
    if (order == major_order_of(!along_depth)) continue;
    const uint32_t length = along_depth ? depth : across, count = along_depth ? across : depth;
    const ptrdiff_t stride = count == 1 ? length : along_depth ? from.across_stride : from.depth_stride;
    const auto bytes = reinterpret_cast<std::uintptr_t>(from.data) | (stride | from.batch_stride) * sizeof(T);
    if ((along_depth ? from.depth_stride : from.across_stride) == 1 && length % vector_width_of<T> == 0 &&
        stride >= length && from.batch_stride >= 0 && bytes % 16 == 0)
      return pitched_operand<T>{from.data, size_t(from.batch_stride), size_t(stride), across, depth, along_depth};
  }
  return {};
}

/// Provides an operand as a `pitched_operand`: in place if it already has that layout and type, and otherwise as a
/// copy.
template <class T> class prepared_operand {
 public:
  template <class From>
  prepared_operand(const queue& q, const source<From>& from, sizes size, uint32_t across, bool may_read_in_place,
                   major_order order) {
    if constexpr (std::is_same_v<From, T>) {
      if (const auto found = in_place(from, across, size.depth, order); found && may_read_in_place) {
        operand_ = *found;
        return;
      }
    }
    copy(q, from, from.batch_stride == 0 ? 1 : size.batches, across, size.depth,
         order == major_order::either ? from.across_stride != 1 : order == major_order::along_depth);
  }

  const pitched_operand<T>& operator*() const { return operand_; }

 private:
  template <class From>
  void copy(const queue& q, const source<From>& from, uint32_t batches, uint32_t across, uint32_t depth,
            bool along_depth) {
    const uint32_t length = along_depth ? depth : across, count = along_depth ? across : depth;
    const uint32_t stride = divide_up(length, vector_width_of<T>) * vector_width_of<T>;
    copy_.emplace(q, size_t{batches} * count * stride);
    q.for_each({batches, count, stride}, [=, to = copy_->data()](size_t batch, size_t line, size_t i) {
      to[(batch * count + line) * stride + i] =
          i >= length ? T(0) : convert<T>(along_depth ? from.at(batch, line, i) : from.at(batch, i, line));
    });
    operand_ = {copy_->data(),
                batches == 1 ? 0 : size_t{count} * stride,
                stride,
                along_depth ? across : stride,
                along_depth ? stride : depth,
                along_depth};
  }

  std::optional<buffer<T>> copy_;
  pitched_operand<T> operand_ = {};
};

template <class Out> struct destination {
  using value_type = Out;

  Out& at(uint32_t batch, uint32_t row, uint32_t column) const {
    return data[batch * batch_stride + row * row_stride + column * column_stride];
  }

  Out* data;
  ptrdiff_t batch_stride, row_stride, column_stride;
  sizes size;
  bool is_aligned;  ///< Whether rows are contiguous and start at multiples of 16 bytes.
  bool is_swapped;  ///< Whether this is the transposed product, which writes a column-major result in rows.
};

/// The result, and what happens to a sum on its way there. Sums of integers may become a `Sum` of `float` first.
template <class Sum, class Out, class Epilogue, bool MaySwap> struct output : destination<Out> {
  using sum_type = Sum;
  using destination<Out>::at, destination<Out>::size;

  Sum scale(Sum sum, uint32_t batch, uint32_t row, uint32_t column) const {
    return beta == 0 ? alpha * sum : alpha * sum + beta * convert<Sum>(at(batch, row, column));
  }

  auto finish(Sum scaled, size_t batch, size_t row, size_t column) const {
    if (MaySwap && this->is_swapped) std::swap(row, column);
    if constexpr (std::is_invocable_v<const Epilogue&, Sum, size_t, size_t, size_t>) {
      return epilogue(scaled, batch, row, column);
    } else if constexpr (std::is_invocable_v<const Epilogue&, Sum, size_t, size_t>) {
      return epilogue(scaled, row, column);
    } else {
      return epilogue(scaled);
    }
  }

  void write(Sum sum, uint32_t batch, uint32_t row, uint32_t column) const {
    at(batch, row, column) = convert<Out>(finish(scale(sum, batch, row, column), batch, row, column));
  }

  /// Writes four neighbouring sums, from a `column` that is a multiple of 4. Sums outside the result are dropped.
  void write_four(vec<Sum, 4> sums, uint32_t batch, uint32_t row, uint32_t column) const {
    if (row >= size.rows || column >= size.columns) return;
    if (partials != nullptr) return sums.store(partials + (size_t{batch} * size.rows + row) * partial_pitch() + column);
    if (!this->is_aligned || column + 4 > size.columns) {
      for (uint32_t i = column; i < min_of(column + 4, size.columns); ++i) {
        write(sums[0], batch, row, i);
        sums = {sums[1], sums[2], sums[3], sums[0]};
      }
      return;
    }
    Out* const place = &at(batch, row, 0) + column;
    sums *= alpha;
    if (beta != 0) sums += beta * vec<Out, 4>::load(place).map([](Out old) { return convert<Sum>(old); });
    vec<Out, 4>::generate([&](size_t i) { return convert<Out>(finish(sums[i], batch, row, column + i)); }).store(place);
  }

  /// Whether `write_vector` may write a whole block of this size.
  bool takes_vectors(uint32_t row, uint32_t column, uint32_t rows, uint32_t columns) const {
    return this->is_aligned && beta == 0 && row + rows <= size.rows && column + columns <= size.columns;
  }

  /// Writes 16 bytes of results to `place`, which is where they belong, with no further tests.
  void write_vector(const vec<Sum, 16 / sizeof(Out)>& sums, Out* place, size_t batch, size_t row, size_t column) const {
    const auto finished = [&](size_t i) { return finish(alpha * sums[i], batch, row, column + i); };
    if constexpr (sizeof(Out) == 2 && std::is_same_v<decltype(finished(0)), float>) {
      vec<uint32_t, 4>::generate([&](size_t i) {
        return rounded_pair<Out>(finished(2 * i), finished(2 * i + 1));
      }).store(reinterpret_cast<uint32_t*>(place));
    } else {
      vec<Out, 16 / sizeof(Out)>::generate([&](size_t i) { return convert<Out>(finished(i)); }).store(place);
    }
  }

  size_t partial_pitch() const { return (size.columns + 3) / 4 * 4; }

  Sum alpha, beta;
  Epilogue epilogue;
  Sum* partials = nullptr;  ///< If not null, `write_four` stores the unscaled sums of a split-K slice here.
};

/// The targets that a tile configuration is compiled for, which are only those that use it.
enum class target_set : std::uint8_t { any, cuda, rocm, vulkan, large_but_cuda, all_but_cuda };

template <target_set Targets> void declare_targets() {
  if constexpr (Targets == target_set::cuda) only_for<target::cuda>();
  if constexpr (Targets == target_set::rocm) only_for<target::rocm>();
  if constexpr (Targets == target_set::vulkan) only_for<target::vulkan, target::check>();
  if constexpr (Targets == target_set::all_but_cuda) for_all_except<target::cuda>();
  if constexpr (Targets == target_set::large_but_cuda) for_all_except<target::cpu, target::cuda, target::metal>();
}

/// The position of a group's tile in the result. Neighbouring groups take a band of rows, and so share operands in the
/// cache.
struct output_tile {
  static output_tile numbered(uint32_t number, uint32_t down, uint32_t across, uint32_t band = 8) {
    const uint32_t batch = number / (down * across), within = number - batch * down * across;
    const uint32_t top = within / (band * across) * band, height = min_of(down - top, band),
                   rest = within - top * across;
    return {batch, top + rest % height, rest / height};
  }

  uint32_t batch, row, column;
};

/// Returns the position in elements of this group's tile, in a grid that has a group for each tile.
template <uint32_t Rows, uint32_t Columns> output_tile own_tile(const sizes& size) {
  const output_tile own =
      output_tile::numbered(group_id().x, (size.rows + Rows - 1) / Rows, (size.columns + Columns - 1) / Columns);
  return {own.batch, own.row * Rows, own.column * Columns};
}

inline size_t tile_count(const sizes& size, uint32_t rows, uint32_t columns) {
  return size.batches * divide_up(size.rows, rows) * divide_up(size.columns, columns);
}

/// Calls `run.operator()<LeftAlongDepth, RightAlongDepth>()` with the directions of the operands' lines as constants.
template <major_order Left, major_order Right, class A, class B, class Run>
void dispatch_major_order(const A& a, const B& b, const Run& run) {
  if constexpr (Left == major_order::either) {
    a.along_depth ? dispatch_major_order<major_order::along_depth, Right>(a, b, run)
                  : dispatch_major_order<major_order::across, Right>(a, b, run);
  } else if constexpr (Right == major_order::either) {
    b.along_depth ? dispatch_major_order<Left, major_order::along_depth>(a, b, run)
                  : dispatch_major_order<Left, major_order::across>(a, b, run);
  } else {
    run.template operator()<Left == major_order::along_depth, Right == major_order::along_depth>();
  }
}

}  // namespace weft::detail::algorithms::gemm
