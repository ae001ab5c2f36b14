// The kernels of the tests' module.
#include <weft/module.hpp>

#include <cassert>

namespace {

void saxpy(std::span<float> y, float a, std::span<const float> x) {
  const std::size_t i = weft::global_id().x;
  if (i < y.size()) y[i] += a * x[i];
}

template <int Scale>
void gather(std::int64_t* out, std::int8_t small, const std::array<std::uint16_t, 3>& three, bool flag,
            std::int64_t wide, weft::view<const int, 1> rest) {
  out[0] = Scale * small + three[2] + (flag ? wide : 0) + (rest.empty() ? 0 : rest[1]);
}

}  // namespace

template class weft::exported<"saxpy", saxpy>;
template class weft::exported<"gather × 2", gather<2>>;
template class weft::exported<"nothing", [] {}>;
template class weft::exported<"positive", [](int value) { assert(value > 0); }>;
