#include "kernels/harness.hpp"

#include "statistics.hpp"

namespace bench {

std::uint32_t Harness::pick(const Sizes& sizes) const {
  const weft::target target = q.device().target();
  if (quick || target == weft::target::check) return sizes.quick;
  return target == weft::target::cpu ? sizes.cpu : sizes.gpu;
}

Result Harness::measure(const Launch& launch, const Work& work, const OutputCheck& check) const {
  // The checked run is also the warm-up.
  for (const Side& side : sides)
    if (side.time) check.verify(kernel + " under " + side.name, [&] { side.time(kernel, launch); });

  // The sides take turns, also at going first, so that drifting clocks and heat affect them alike.
  std::vector<std::vector<double>> times(sides.size());
  for (int repetition = 0; repetition < repetitions(); ++repetition) {
    for (std::size_t turn = 0; turn < sides.size(); ++turn) {
      const std::size_t side = (repetition + turn) % sides.size();
      if (sides[side].time) times[side].push_back(sides[side].time(kernel, launch));
    }
  }

  Result result{kernel, work, {}};
  for (const std::vector<double>& of_side : times)
    result.seconds.push_back(of_side.empty() ? std::nullopt : std::optional(median(of_side)));
  return result;
}

}  // namespace bench
