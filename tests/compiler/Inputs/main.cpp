// Succeeds if its own launch and the library's both ran, and a failure in a kernel reaches it.
#include "squares.hpp"

#include <cstdio>

int main() {
  const weft::queue q;
  weft::buffer<int> values(q, 1000);
  q.fill(values, 1);
  q.launch<add_squares>(weft::threads(values.size()), values);
  add_squares_in_library(q, values);
  const std::vector<int> result = q.read(values);
  for (int i = 0; i < 1000; ++i)
    if (result[i] != 1 + 2 * i * i) return 1;

  q.fill(values, -1);
  add_squares_in_library(q, values);
  try {
    q.wait();
  } catch (const weft::error& error) {
    std::puts(error.what());
    return error.code() == weft::errc::kernel_failed ? 0 : 1;
  }
  return 1;
}
