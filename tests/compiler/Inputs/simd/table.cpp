// The cases as a table of functions. This file is linked twice: as it is, and after weft-opt has lowered it.
#include "table.hpp"
#include "all_cases.hpp"

#include <array>
#include <utility>

namespace {

template <int... Numbers>
constexpr std::array<Entry, case_count + 1> list(std::integer_sequence<int, Numbers...> /*all*/) {
  return {Entry{Case<Numbers>::description, Case<Numbers>::run}...};
}

constexpr auto entries = list(std::make_integer_sequence<int, case_count>());

}  // namespace

extern "C" void weft_kernel(const Entry** table) { *table = entries.data(); }
