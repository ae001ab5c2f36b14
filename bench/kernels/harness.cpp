#include "kernels/harness.hpp"

#include "statistics.hpp"

namespace bench {

std::uint32_t Harness::pick(const Sizes& sizes) const {
  const weft::target target = q.device().target();
  if (quick || target == weft::target::check) return sizes.quick;
  return target == weft::target::cpu ? sizes.cpu : sizes.gpu;
}

Result Harness::measure(const Launch& launch, const Work& work, const OutputCheck& check) const {
  std::vector<const Way*> best;
  for (const Side& side : sides) {
    if (!side.only_kernels.empty() && std::ranges::count(side.only_kernels, kernel) == 0) {
      best.push_back(nullptr);
      continue;
    }
    // The checked run is also the warm-up.
    for (const Way& way : side.ways)
      check.verify(kernel + " under " + side.name + " " + way.name, [&] { way.time(kernel, launch); });
    const auto time = [&](int way) { return side.ways[way].time(kernel, launch); };
    best.push_back(side.ways.empty() ? nullptr : &side.ways[fastest_way(side.ways.size(), repetitions(), time)]);
  }

  // The sides take turns, also at going first, so that drifting clocks and heat affect them alike.
  std::vector<std::vector<double>> times(sides.size());
  for (int repetition = 0; repetition < repetitions(); ++repetition) {
    for (std::size_t turn = 0; turn < sides.size(); ++turn) {
      const std::size_t side = (repetition + turn) % sides.size();
      if (best[side] != nullptr) times[side].push_back(best[side]->time(kernel, launch));
    }
  }

  Result result{kernel, work, {}};
  for (std::size_t side = 0; side < sides.size(); ++side)
    result.timings.push_back(best[side] == nullptr ? std::nullopt
                                                   : std::optional(Timing{median(times[side]), best[side]->name}));
  return result;
}

}  // namespace bench
