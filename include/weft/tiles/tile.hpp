// A small matrix that the threads of a subgroup hold between them, for matrix units to multiply.
//
// Every thread of the subgroup must reach each operation, with the same arguments.
#pragma once

#include <weft/kernel/pointer.hpp>
#include <weft/kernel/small_float.hpp>
#include <weft/kernel/view.hpp>
#include <weft/tiles/instructions.hpp>

#include <cstddef>
#include <cstring>
#include <type_traits>

namespace weft {

/// NVIDIA's TensorFloat-32 format: a `float` that is rounded to 11 significant bits.
class tf32 {
 public:
  /// Leaves the number uninitialised, as for `float`.
  tf32() = default;
  /// Rounds a `float` to nearest, with ties to even.
  constexpr tf32(float value) : bits_(round(std::bit_cast<std::uint32_t>(value))) {}
  /// Converts to `float`, which is exact.
  constexpr operator float() const { return std::bit_cast<float>(bits_); }

 private:
  static constexpr std::uint32_t round(std::uint32_t bits) {
    const bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
    return (is_nan ? bits | 0x400000 : bits + 0xfff + (bits >> 13 & 1)) & ~0x1fffU;
  }

  std::uint32_t bits_;
};

/// The type in which products of `T` are summed: `std::int32_t` for integers, `double` for `double`, and otherwise
/// `float`.
template <class T>
using sum_of = std::conditional_t<std::is_integral_v<T>, std::int32_t, std::conditional_t<sizeof(T) == 8, T, float>>;

/// The default `Unit` of a `tile`, which selects the matrix instructions of the device that runs the kernel.
struct native_matrix_unit {};

namespace detail::tiles {

/// The class that implements a tile's `Unit`. Tests pass their models of other devices as the `Unit` itself.
template <class Unit>
using instructions_of = std::conditional_t<std::is_same_v<Unit, native_matrix_unit>, matrix_unit, Unit>;

template <class T, class... Types>
concept one_of = (std::is_same_v<T, Types> || ...);

template <class T>
inline constexpr element element_of = std::is_same_v<T, half>       ? element::half
                                      : std::is_same_v<T, bfloat16> ? element::bfloat16
                                      : sizeof(T) == 1              ? element::int8
                                                                    : element::tf32;

/// Fails the launch if a thread of the subgroup has returned, since its share of every tile is then lost.
inline void expect_whole_subgroup() {
  if (!is_whole_subgroup()) builtin::fail("every thread of the subgroup must reach each operation on a tile", nullptr);
  builtin::ballot(true);  // Tells the compiler that the threads converge here, which it cannot see in assembly.
}

/// Calls `body(i)` for each `i` below `count`. With `Unrolls`, the loop is fully unrolled once `count` has folded to a
/// constant.
template <bool Unrolls, class Body> void repeat(uint32_t count, const Body& body) {
  if constexpr (Unrolls) {
#pragma unroll
    for (uint32_t i = 0; i < count; ++i) body(i);
  } else {
#pragma nounroll
    for (uint32_t i = 0; i < count; ++i) body(i);
  }
}

/// Converts an element. The payload of a NaN is kept only on devices where that costs nothing.
template <class To, class From> To convert(From value) {
  if constexpr (std::is_same_v<To, bfloat16> && std::is_same_v<From, float>) {
    if (on(target::cuda, 800)) {
      std::uint16_t bits = 0;
      assembly<target::cuda>("cvt.rn.bf16.f32 %0, %1;", "=h,f", bits, value);
      return bfloat16::from_bits(bits);
    }
  }
  if constexpr (std::is_class_v<From> && !std::is_same_v<To, From>) {
    return static_cast<To>(static_cast<float>(value));
  } else {
    return static_cast<To>(value);
  }
}

struct multiplier;

}  // namespace detail::tiles

/// A small matrix that the threads of a subgroup hold between them, for matrix units to multiply. Every thread of the
/// subgroup must reach each operation, with the same arguments. Programs usually name it as `left_tile`, `right_tile`
/// or `sum_tile`.
template <class T, std::uint32_t Rows, std::uint32_t Columns, tile_role Role, class Unit = native_matrix_unit>
class tile {
  using uint32_t = std::uint32_t;
  using place = detail::tiles::place;
  using instructions = detail::tiles::instructions_of<Unit>;

  static constexpr bool is_operand = Role == tile_role::left || Role == tile_role::right;
  static_assert(!is_operand || detail::tiles::one_of<T, half, bfloat16, tf32, std::int8_t>,
                "weft: a left or right tile holds half, bfloat16, tf32 or std::int8_t");
  static_assert(is_operand || detail::tiles::one_of<T, float, std::int32_t>,
                "weft: a tile of sums holds float or std::int32_t");
  static_assert(Rows != 0 && Rows % 16 == 0 && (Role == tile_role::rows || (Columns != 0 && Columns % 16 == 0)),
                "weft: a tile's sides are multiples of 16");
  static_assert(sizeof(T) != 1 || (Role == tile_role::left ? Columns : Rows) % 32 == 0,
                "weft: the depth of a tile of std::int8_t is a multiple of 32");

 public:
  /// The type of an element.
  using value_type = T;
  /// A tile with one value for each row, which `reduce_rows` returns and `apply` accepts.
  using row_values = tile<sum_of<T>, Rows, 1, tile_role::rows, Unit>;
  /// The numbers of rows and columns.
  static constexpr uint32_t rows = Rows, columns = Columns;

  /// Leaves the elements uninitialised.
  tile() {}
  /// Sets every element to `value`.
  explicit tile(T value) { fill(value); }
  /// Copies the elements of another tile.
  tile(const tile& other) { *this = other; }
  /// Replaces the elements with those of another tile.
  tile& operator=(const tile& other) {  // NOLINT(bugprone-unhandled-self-assignment): that is harmless
    each([&](uint32_t i, place) { elements_[i] = other.elements_[i]; });
    return *this;
  }
  /// Does nothing, since a tile owns no memory.
  ~tile() = default;

  /// Converts each element of a tile of another type or role, such as a sum that becomes the operand of a further
  /// product.
  template <class U, tile_role From>
    requires(From != tile_role::rows && Role != tile_role::rows)
  explicit tile(const tile<U, Rows, Columns, From, Unit>& other) {
    detail::tiles::expect_whole_subgroup();
    const detail::tiles::layout from = other.layout();
    if (!has_fixed_layout() || from == layout()) {
      each([&](uint32_t i, place) { elements_[i] = detail::tiles::convert<T>(other.elements_[i]); });
    } else {
      each([&](uint32_t i, place offset) { elements_[i] = detail::tiles::convert<T>(other.fetch(offset, layout())); });
    }
  }

  /// Sets every element to `value`.
  void fill(T value) {
    each([&](uint32_t i, place) { elements_[i] = value; });
  }

  /// Loads and converts the top left corner of a view. Elements that lie outside the view become `outside`.
  template <class U, weft::layout Layout> void load(const view<U, 2, Layout>& from, T outside = T(0)) {
    each_placed([&](T& element, uint32_t row, uint32_t column) {
      element =
          row < from.extent(0) && column < from.extent(1) ? detail::tiles::convert<T>(from(row, column)) : outside;
    });
  }

  /// Converts the elements and stores them in the top left corner of a view. Elements that lie outside the view are
  /// dropped.
  template <class U, weft::layout Layout> void store(const view<U, 2, Layout>& to) const {
    detail::tiles::expect_whole_subgroup();
    if (!is_first_holder()) return;
    const place origin = layout().origin(subgroup::lane());
    each([&](uint32_t i, place offset) {
      const uint32_t row = origin.row + offset.row, column = origin.column + offset.column;
      if (row < to.extent(0) && column < to.extent(1)) to(row, column) = detail::tiles::convert<U>(elements_[i]);
    });
  }

  /// Loads whole rows from shared memory, which is faster than `load`. The rows are `stride` elements apart, and each
  /// starts at a multiple of 16 bytes.
  void load_rows(shared_pointer<const T> first, uint32_t stride) { load_lines<true>(first.get(), stride); }
  /// Loads whole columns from shared memory, which is faster than `load`. The columns are `stride` elements apart, and
  /// each starts at a multiple of 16 bytes.
  void load_columns(shared_pointer<const T> first, uint32_t stride) { load_lines<false>(first.get(), stride); }

  /// Stores whole rows to shared memory. The rows are `stride` elements apart, and each starts at a multiple of 16
  /// bytes.
  void store_rows(shared_pointer<T> first, uint32_t stride) const {
    check_lines(first.get(), stride);
    if (!is_first_holder()) return;
    T* const mine = own_start<true>(first.get(), stride);
    each([&](uint32_t i, place offset) { mine[offset.row * stride + offset.column] = elements_[i]; });
  }

  /// Replaces each element with `function(element, other_elements...)`. Each of `others` has this tile's size and role,
  /// or is the `row_values` of a sum.
  template <class Function, class... Others> void apply(Function function, const Others&... others) {
    each([&](uint32_t i, place offset) {
      elements_[i] = detail::tiles::convert<T>(function(elements_[i], matching_element(others, i, offset)...));
    });
  }

  /// Replaces each element with `function(element, row, column)`.
  template <class Function> void apply_indexed(Function function) {
    each_placed([&](T& element, uint32_t row, uint32_t column) {
      element = detail::tiles::convert<T>(function(element, row, column));
    });
  }

  /// Returns the elements of each row of a sum combined with `op`, in an unspecified order.
  template <class Op>
  row_values reduce_rows(Op op) const
    requires(Role == tile_role::sum)
  {
    detail::tiles::expect_whole_subgroup();
    const detail::tiles::layout own = layout();
    row_values totals;
    each([&](uint32_t i, place offset) {
      T& total = totals.elements_[own.rows.index_of(offset.row)];
      total = offset.column == 0 ? elements_[i] : op(total, elements_[i]);
    });
    totals.each([&](uint32_t i, place) {
      T& total = totals.elements_[i];
      // The lower lane's value comes first, so that both lanes get the same bits.
      for (uint32_t distance = 1; distance < own.columns.lanes; distance *= 2) {
        const uint32_t bit = own.lane_of({0, distance * own.columns.run});
        const T other = detail::shuffle<detail::shuffle_mode::butterfly>(total, bit);
        total = (subgroup::lane() & bit) == 0 ? op(total, other) : op(other, total);
      }
    });
    return totals;
  }

 private:
  template <class, uint32_t, uint32_t, tile_role, class> friend class tile;
  friend struct detail::tiles::multiplier;

  static constexpr detail::tiles::element type = detail::tiles::element_of<T>;
  static constexpr place size = {Rows, Columns};

  static detail::tiles::layout layout() {
    if (is_operand && instructions::multiplies(type))
      return detail::tiles::operand_layout(instructions::kind(), Role, type);
    return detail::tiles::sum_layout(instructions::kind(), subgroup::size());
  }

  static bool has_fixed_layout() { return instructions::kind() != detail::tiles::family::any; }

  static uint32_t index_of(place where) {
    return Role == tile_role::rows ? layout().rows.index_of(where.row) : layout().index_of(where, size);
  }

  /// Whether this thread is the one that writes its elements. In some layouts, several threads hold the same element.
  static bool is_first_holder() {
    place origin = layout().origin(subgroup::lane());
    if (Role == tile_role::rows) origin.column = 0;
    return (Role != tile_role::rows && instructions::kind() != detail::tiles::family::rdna3) ||
           layout().lane_of(origin) == subgroup::lane();
  }

  /// Calls `visit(index, offset from the thread's origin)` for each element that this thread holds.
  template <class Visit> static void each(const Visit& visit) {
    const detail::tiles::layout own = layout();
    const auto walk = [&]<bool Unrolls>() {
      detail::tiles::repeat<Unrolls>(Rows / own.rows.lanes, [&](uint32_t row) {
        detail::tiles::repeat<Unrolls>(Role == tile_role::rows ? 1 : Columns / own.columns.lanes, [&](uint32_t column) {
          const place offset{own.rows.at(row), own.columns.at(column)};
          visit(Role == tile_role::rows ? row : own.index_of(offset, size), offset);
        });
      });
    };
    has_fixed_layout() ? walk.template operator()<true>() : walk.template operator()<false>();
  }

  template <class Visit> void each_placed(const Visit& visit) {
    const place origin = layout().origin(subgroup::lane());
    each([&](uint32_t i, place offset) {
      visit(elements_[i], origin.row + offset.row, Role == tile_role::rows ? 0 : origin.column + offset.column);
    });
  }

  template <class U, uint32_t C, tile_role R>
  static U matching_element(const tile<U, Rows, C, R, Unit>& other, uint32_t index, place offset) {
    if constexpr (R == tile_role::rows && Role == tile_role::sum) {
      return other.elements_[other.index_of(offset)];
    } else {
      static_assert(R == Role && C == Columns && (!is_operand || std::is_same_v<U, T>),
                    "weft: apply takes tiles of the same shape and role, and operands of the same type");
      return other.elements_[index];
    }
  }

  /// Returns the element at `offset` from this thread's origin in the layout `wanted`, from whichever thread holds it.
  T fetch(place offset, const detail::tiles::layout& wanted) const {
    const detail::tiles::layout own = layout();
    const place origin = wanted.origin(subgroup::lane()), where{origin.row + offset.row, origin.column + offset.column};
    // Lanes that differ in these bits ask for different registers, so each of those registers takes a shuffle of its
    // own.
    const place varying{wanted.rows.lane_bits() & ~own.rows.lane_bits(),
                        wanted.columns.lane_bits() & ~own.columns.lane_bits()};
    T found = T(0);
    detail::tiles::repeat<true>(varying.row + 1, [&](uint32_t row) {
      detail::tiles::repeat<true>(varying.column + 1, [&](uint32_t column) {
        if ((row & ~varying.row) != 0 || (column & ~varying.column) != 0) return;
        const T passed = detail::shuffle<detail::shuffle_mode::index>(
            elements_[own.index_of({offset.row | row, offset.column | column}, size)], own.lane_of(where));
        if ((where.row & varying.row) == row && (where.column & varying.column) == column) found = passed;
      });
    });
    return found;
  }

  static void check_lines(const T* first, uint32_t stride) {
    detail::tiles::expect_whole_subgroup();
    if (detail::checks_arguments() && (reinterpret_cast<std::uintptr_t>(first) | stride * sizeof(T)) % 16 != 0)
      detail::builtin::fail("a tile's rows or columns in shared memory must start at multiples of 16 bytes", nullptr);
  }

  template <bool ByRows, class Element> static Element* own_start(Element* first, uint32_t stride) {
    const place origin = layout().origin(subgroup::lane());
    first = static_cast<Element*>(__builtin_assume_aligned(first, 16));
    return first + (ByRows ? origin.row * stride + origin.column : origin.column * stride + origin.row);
  }

  template <bool ByRows> void load_lines(const T* first, uint32_t stride) {
    static_assert(Role != tile_role::rows, "weft: load a tile's row values from a view");
    check_lines(first, stride);
    const auto distance = [&](place to) { return ByRows ? to.row * stride + to.column : to.column * stride + to.row; };
    if constexpr (is_operand) {
      if (instructions::loads(type, ByRows == (Role == tile_role::left))) {
        const place block = detail::tiles::block_of(instructions::kind(), Role, type);
        detail::tiles::repeat<true>(Rows / block.row * (Columns / block.column), [&](uint32_t n) {
          const place corner{n % (Rows / block.row) * block.row, n / (Rows / block.row) * block.column};
          set_words(corner, block,
                    instructions::template load<type, Role, ByRows>(first + distance(corner), stride * sizeof(T)));
        });
        return;
      }
    }
    const T* const mine = own_start<ByRows>(first, stride);
    each([&](uint32_t i, place offset) { elements_[i] = mine[distance(offset)]; });
  }

  /// Calls `visit(word, index of its first element)` for a block's words, in an instruction's order.
  template <class Visit> static void each_word(place corner, place block, uint32_t in_word, const Visit& visit) {
    const detail::tiles::layout own = layout();
    detail::tiles::repeat<true>(own.count(block) / in_word, [&](uint32_t word) {
      const place offset = own.operand(word * in_word, block);
      visit(word, own.index_of({corner.row + offset.row, corner.column + offset.column}, size));
    });
  }

  detail::tiles::words words_of(place corner, place block) const {
    detail::tiles::words all = {};
    if (is_operand && instructions::kind() == detail::tiles::family::apple) {
      each_word(corner, block, 1, [&](uint32_t word, uint32_t i) {
        all.at[word] = std::bit_cast<uint32_t>(static_cast<float>(elements_[i]));
      });
    } else {
      each_word(corner, block, 4 / sizeof(T),
                [&](uint32_t word, uint32_t i) { std::memcpy(&all.at[word], elements_ + i, 4); });
    }
    return all;
  }

  void set_words(place corner, place block, const detail::tiles::words& all) {
    each_word(corner, block, 4 / sizeof(T),
              [&](uint32_t word, uint32_t i) { std::memcpy(static_cast<void*>(elements_ + i), &all.at[word], 4); });
  }

  /// A subgroup of one thread needs every element. The compiler drops those that a wider subgroup leaves unused.
  alignas(4) T elements_[Rows * Columns];
};

/// The left operand of `multiply_add`, with `Rows` rows and `Depth` columns.
template <class T, std::uint32_t Rows, std::uint32_t Depth> using left_tile = tile<T, Rows, Depth, tile_role::left>;
/// The right operand of `multiply_add`, with `Depth` rows and `Columns` columns.
template <class T, std::uint32_t Depth, std::uint32_t Columns>
using right_tile = tile<T, Depth, Columns, tile_role::right>;
/// The accumulator of `multiply_add`, with `Rows` rows and `Columns` columns.
template <class T, std::uint32_t Rows, std::uint32_t Columns> using sum_tile = tile<T, Rows, Columns, tile_role::sum>;

}  // namespace weft
