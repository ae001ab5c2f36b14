// The product of two tiles, by matrix instructions where the device has them for the type, and otherwise by ordinary
// arithmetic.
#pragma once

#include <weft/tiles/tile.hpp>

namespace weft {
namespace detail::tiles {

struct multiplier {
  template <class Unit, class Sum, class Left, class Right>
  static void by_instructions(Sum& sum, const Left& left, const Right& right) {
    const place a = block_of(Unit::kind(), tile_role::left, Left::type),
                b = block_of(Unit::kind(), tile_role::right, Left::type), c{a.row, b.column};
    const uint32_t across = Sum::columns / c.column, blocks = Sum::rows / c.row * across;
    repeat<true>(Left::columns / a.column * blocks, [&](uint32_t n) {
      const uint32_t k = n / blocks * a.column, down = n % blocks / across;
      // Go through the blocks in serpentine order, so that each instruction shares an operand with the one before.
      const place corner{down * c.row, (down % 2 == 0 ? n % across : across - 1 - n % across) * c.column};
      sum.set_words(
          corner, c,
          Unit::template multiply<Left::type>(left.words_of({corner.row, k}, a), right.words_of({k, corner.column}, b),
                                              sum.words_of(corner, c)));
    });
  }

  /// Multiplies with shuffles and ordinary arithmetic. The three tiles all have the layout of a sum.
  template <class Sum, class Left, class Right>
  static void by_arithmetic(Sum& sum, const Left& left, const Right& right) {
    using T = Sum::value_type;
    const layout own = Sum::layout();
    const place origin = own.origin(subgroup::lane());
    const auto add_outer_product = [&]<bool Unrolls>(uint32_t k, const auto& a, const auto& b) {
      T factors[Sum::columns];
      repeat<Unrolls>(Sum::columns / own.columns.lanes, [&](uint32_t column) {
        factors[column] = shuffle<shuffle_mode::index>(
            convert<T>(b[own.index_of({k, own.columns.at(column)}, Right::size)]), own.lane_of({k, origin.column}));
      });
      repeat<Unrolls>(Sum::rows / own.rows.lanes, [&](uint32_t row) {
        const T factor = shuffle<shuffle_mode::index>(convert<T>(a[own.index_of({own.rows.at(row), k}, Left::size)]),
                                                      own.lane_of({origin.row, k}));
        repeat<Unrolls>(Sum::columns / own.columns.lanes, [&](uint32_t column) {
          T& total = sum.elements_[own.index_of({own.rows.at(row), own.columns.at(column)}, Sum::size)];
          if constexpr (std::is_integral_v<T>) {
            total = static_cast<T>(static_cast<uint32_t>(total) + static_cast<uint32_t>(factor * factors[column]));
          } else {
            total += factor * factors[column];
          }
        });
      });
    };
    if (!Sum::has_fixed_layout())
      return repeat<false>(Left::columns, [&](uint32_t k) {
        add_outer_product.template operator()<false>(k, left.elements_, right.elements_);
      });
    // Only these copies are indexed by a variable, so the tiles stay in registers.
    constexpr uint32_t min_lanes = 8;
    T a[Left::rows * Left::columns / min_lanes], b[Right::rows * Right::columns / min_lanes];
    Left::each([&](uint32_t i, place) { a[i] = convert<T>(left.elements_[i]); });
    Right::each([&](uint32_t i, place) { b[i] = convert<T>(right.elements_[i]); });
    repeat<false>(Left::columns, [&](uint32_t k) { add_outer_product.template operator()<true>(k, a, b); });
  }
};

}  // namespace detail::tiles

/// Computes `sum += left * right` with the whole subgroup. Sums of integers wrap.
template <class Sum, class T, std::uint32_t Rows, std::uint32_t Columns, std::uint32_t Depth, class Unit>
void multiply_add(tile<Sum, Rows, Columns, tile_role::sum, Unit>& sum,
                  const tile<T, Rows, Depth, tile_role::left, Unit>& left,
                  const tile<T, Depth, Columns, tile_role::right, Unit>& right) {
  static_assert(std::is_same_v<Sum, sum_of<T>>,
                "weft: products of std::int8_t add up in std::int32_t, and others in float");
  detail::tiles::expect_whole_subgroup();
  using instructions = detail::tiles::instructions_of<Unit>;
  if (instructions::multiplies(detail::tiles::element_of<T>)) {
    detail::tiles::multiplier::by_instructions<instructions>(sum, left, right);
  } else {
    detail::tiles::multiplier::by_arithmetic(sum, left, right);
  }
}

}  // namespace weft
