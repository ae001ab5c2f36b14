// A kernel that several translation units launch.
#pragma once

#include <weft/weft.hpp>

#include <cassert>
#include <cmath>

inline void add_squares(std::span<int> values) {
  const std::size_t i = weft::global_id().x;
  auto& tile = weft::shared<int[256]>();
  tile[weft::local_id().x] = static_cast<int>(std::lround(std::pow(static_cast<double>(i), 2.0)));
  weft::group::barrier();
  if (i >= values.size()) return;
  assert(values[i] >= 0);
  values[i] += tile[weft::local_id().x];
}

[[gnu::visibility("default")]] void add_squares_in_library(const weft::queue& q, std::span<int> values);
