#include "squares.hpp"

void add_squares_in_library(const weft::queue& q, std::span<int> values) {
  q.launch<add_squares>(weft::threads(values.size()), values);
}
