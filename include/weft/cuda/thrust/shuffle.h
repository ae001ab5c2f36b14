// Random permutations, by a sort with random keys. They are not the ones that Thrust would make of the same engine.
#pragma once
#pragma GCC system_header

#include "device_vector.h"
#include "random.h"

namespace thrust {

template <detail::policy P, class In, class Engine> void shuffle(P on, In first, In last, Engine&& engine) {
  using weft::detail::cuda::mixed;
  const unsigned long long low = engine(), seed = mixed(mixed(low) + engine());
  auto keys = on.template temporary<unsigned long long>(last - first);
  on.each(last - first, [seed, to = keys.data()](std::size_t i) { to[i] = mixed(seed + i * 0x9e3779b97f4a7c15); });
  thrust::sort_by_key(on, keys.data(), keys.data() + (last - first), first);
}
template <class In, class Engine> void shuffle(In first, In last, Engine&& engine) {
  thrust::shuffle(detail::policy_for<In>(), first, last, engine);
}

template <detail::policy P, class In, class Out, class Engine>
void shuffle_copy(P on, In first, In last, Out to, Engine&& engine) {
  thrust::shuffle(on, to, thrust::copy(on, first, last, to), engine);
}
template <class In, class Out, class Engine> void shuffle_copy(In first, In last, Out to, Engine&& engine) {
  thrust::shuffle_copy(detail::policy_for<In, Out>(), first, last, to, engine);
}

}  // namespace thrust
