// y = a x + y, on the best device present. A kernel is an ordinary function.
#include <weft/weft.hpp>

#include <cstdio>
#include <numeric>
#include <span>
#include <vector>

void saxpy(std::span<float> y, float a, std::span<const float> x) {
  const std::size_t i = weft::global_id().x;
  if (i < y.size()) y[i] += a * x[i];  // The last group may reach past the end.
}

int main() {
  std::vector<float> counting(1'000'000);
  std::iota(counting.begin(), counting.end(), 0.f);

  weft::queue q;
  const weft::buffer x(q, counting);
  weft::buffer<float> y(q, x.size());
  q.fill(y, 1.f);
  q.launch<saxpy>(weft::threads(y.size()), y, 2.f, x);
  const std::vector<float> odd = q.read(y);

  for (std::size_t i = 0; i < odd.size(); ++i) {
    if (odd[i] != 2 * counting[i] + 1) {
      std::fprintf(stderr, "saxpy: element %zu is %g\n", i, odd[i]);
      return 1;
    }
  }
  std::printf("%s computed %.0f, %.0f, %.0f, ... %.0f\n", q.device().name().c_str(), odd[0], odd[1], odd[2],
              odd.back());
}
