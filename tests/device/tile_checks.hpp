// Checks of matrix tiles, for a device's own matrix unit or for a model of another.
#pragma once

#include "fixture.hpp"

#include <weft/tiles.hpp>

namespace weft_test {

/// Small whole numbers, whose products and sums are exact in every type.
template <class T> std::vector<T> small_numbers(std::size_t count, u32 seed) {
  return tabulate(count, [seed](u32 i) { return T(static_cast<int>(scramble(i + (seed << 20)) % 15) - 7); });
}

template <class Sum, class A, class B>
std::vector<Sum> product_of(const std::vector<A>& a, const std::vector<B>& b, u32 rows, u32 columns, u32 depth,
                            Sum start = 0) {
  return tabulate(rows * columns, [&](u32 i) {
    Sum sum = start;
    for (u32 k = 0; k < depth; ++k)
      sum += static_cast<Sum>(a[i / columns * depth + k]) * static_cast<Sum>(b[k * columns + i % columns]);
    return sum;
  });
}

inline grid subgroups(const queue& q, u32 count = 1) { return {1, count * q.device().limits().subgroup_size}; }

/// Views that are smaller than the tiles, so that every edge is ragged.
template <class T, class Unit> test::result multiplies_views(const queue& q) {
  constexpr u32 rows = 29, columns = 13, depth = 27;
  const auto a = small_numbers<T>(rows * depth, 1), b = small_numbers<T>(depth * columns, 2);
  const buffer left(q, a), right(q, b);
  buffer<sum_of<T>> sums(q, rows * columns);
  const auto kernel = [](view<const T, 2> x, view<const T, 2> y, view<sum_of<T>, 2> z) {
    tile<T, 32, 32, tile_role::left, Unit> first;
    tile<T, 32, 16, tile_role::right, Unit> second;
    tile<sum_of<T>, 32, 16, tile_role::sum, Unit> sum(3);
    first.load(x);
    second.load(y);
    multiply_add(sum, first, second);
    sum.store(z);
  };
  q.launch(subgroups(q), kernel, view(left, rows, depth), view(right, depth, columns), view(sums, rows, columns));
  return compare(q.read(sums), product_of<sum_of<T>>(a, b, rows, columns, depth, 3));
}

/// One square in shared memory, as each operand by rows and by columns.
template <class T, class Unit> test::result multiplies_shared(const queue& q) {
  constexpr u32 side = 32, pitch = side + 16;
  const auto a = small_numbers<T>(side * side, 3);
  const auto turned = tabulate(side * side, [&](u32 i) { return a[i % side * side + i / side]; });
  const buffer in(q, a);
  buffer<sum_of<T>> sums(q, 16 * side);
  q.launch(subgroups(q), [in = in.data(), out = view(sums, 16, side)] {
    T* const square = shared<vec<T, side * pitch>>().elements;
    for (u32 i = group::rank(); i < side * side; i += group::size()) square[i / side * pitch + i % side] = in[i];
    group::barrier();
    tile<T, 16, side, tile_role::left, Unit> left;
    tile<T, side, side, tile_role::right, Unit> right;
    tile<sum_of<T>, 16, side, tile_role::sum, Unit> sum(0);
    left.load_rows(square, pitch);
    right.load_columns(square, pitch);
    multiply_add(sum, left, right);
    left.load_columns(square, pitch);
    right.load_rows(square, pitch);
    multiply_add(sum, left, right);
    sum.store(out);
  });
  auto expected = product_of<sum_of<T>>(a, turned, 16, side, side);
  const auto second = product_of<sum_of<T>>(turned, a, 16, side, side);
  for (u32 i = 0; i < expected.size(); ++i) expected[i] += second[i];
  return compare(q.read(sums), expected);
}

/// Takes each row's largest element from it, and makes the result both operands of a product.
template <class T, class Unit> test::result reduces_and_converts(const queue& q) {
  constexpr u32 side = 32;
  using Sum = sum_of<T>;
  const auto element = [](u32 row, u32 column) { return static_cast<Sum>(scramble(row * side + column) % (row + 2)); };
  buffer<Sum> out(q, side * side), tops(q, side);
  q.launch(subgroups(q), [element, out = view(out, side, side), tops = view(tops, side, 1)] {
    tile<Sum, side, side, tile_role::sum, Unit> values(0), sum(0);
    values.apply_indexed([&](Sum, u32 row, u32 column) { return element(row, column); });
    const auto largest = values.reduce_rows([](Sum x, Sum y) { return std::max(x, y); });
    largest.store(tops);
    values.apply(std::minus{}, largest);
    multiply_add(sum, tile<T, side, side, tile_role::left, Unit>(values),
                 tile<T, side, side, tile_role::right, Unit>(values));
    sum.apply(std::plus{}, values);
    sum.store(out);
  });
  const auto largest =
      tabulate(side, [&](u32 row) { return std::ranges::max(tabulate(side, [&](u32 i) { return element(row, i); })); });
  const auto values = tabulate(side * side, [&](u32 i) { return element(i / side, i % side) - largest[i / side]; });
  auto expected = product_of<Sum>(values, values, side, side, side);
  for (u32 i = 0; i < expected.size(); ++i) expected[i] += values[i];
  const test::result first = compare(q.read(tops), largest);
  return first ? compare(q.read(out), expected) : first;
}

}  // namespace weft_test
