// Kernels that call other files, by name and through a pointer.
#include "../expect.hpp"
#include "spring.hpp"

#include <vector>

int main() {
  const weft::queue q;
  weft::buffer values(q, std::vector{1, 2, 3});
  const auto apply = [values = values.span()](std::size_t i) { values[i] = with_offset(force(values[i])); };
  q.for_each(values.size(), apply);
  EXPECT(q.read(values) == std::vector{104, 108, 112});
  q.for_each(values.size(),
             [law = softer_law(), values = values.span()](std::size_t i) { values[i] = law(values[i]); });
  EXPECT(q.read(values) == std::vector{312, 324, 336});
  q.fill(values, -1);
  q.for_each(values.size(), apply);
  EXPECT(throws(weft::errc::kernel_failed, "the spring is compressed", [&] { q.wait(); }));
}
