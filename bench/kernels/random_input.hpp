// Inputs that are a hash of their index. The device fills gigabytes in no time, and a host reference
// works out just the elements that it needs.
#pragma once

#include <weft/weft.hpp>

#include <path_tracer/random.hpp>

#include <cstddef>
#include <cstdint>

namespace bench {

/// Uniform in [low, high).
template <class T> struct RandomInput {
  T operator[](std::size_t index) const {
    tracer::Random random = tracer::seeded(seed, static_cast<std::uint32_t>(index));
    return low + (high - low) * tracer::uniform(random);
  }

  weft::buffer<T> on_device(const weft::queue& q, std::size_t size) const {
    weft::buffer<T> values(q, size);
    q.for_each(size, [input = *this, values = values.data()](std::size_t i) { values[i] = input[i]; });
    return values;
  }

  std::uint32_t seed;
  T low = -1, high = 1;
};

}  // namespace bench
