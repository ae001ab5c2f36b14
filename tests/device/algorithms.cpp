#include "algorithms.hpp"

namespace weft_test {

bool AlgorithmTest::is_emulated() const {
  const target kind = q.device().target();
  return kind == target::check || is_software_driver() || q.device().model().find("tand-in") != std::string::npos;
}

void AlgorithmTest::for_trials(std::size_t max_size, const std::function<void(const Trial&)>& test) const {
  const target kind = q.device().target();
  u32 seed = 0;
  const tier usual_tier = weft::detail::algorithms::tier_of(q.device());
  const auto run = [&](const tunables& settings, std::size_t size, const char* manner) {
    SCOPED_TRACE(testing::Message() << size << " items, seed " << seed << ", tier "
                                    << int(settings.forced_tier.value_or(usual_tier)) << ", " << manner);
    const tunables_override in_force(settings);
    if (!HasFailure()) test({q, size, seed++});
  };

  const tunables usual;
  for (const std::size_t size : {0, 1, 2, 3, 33, 257, 4096, 12288, 12289})
    run(usual, std::min(size, max_size), "usual");
  for (u32 i = 0; i < (is_emulated() ? 2 : 24); ++i)
    run(usual, 1 + scramble(i) % (is_emulated() ? max_size : max_size * 40 >> i / 2), "usual");

  std::vector<tunables> variants = {usual};
  for (const tier lesser : {tier::small, tier::serial}) {
    const bool is_compiled =
        kind == target::vulkan || kind == target::opencl || kind == target::webgpu || kind == target::check;
    if (!is_compiled || lesser <= usual_tier) continue;
    variants.emplace_back().forced_tier = lesser;
    for (const std::size_t size : {std::size_t{5}, max_size / 2}) run(variants.back(), size, "usual");
  }

  if (kind == target::cuda) {
    variants.emplace_back().min_huge_items = 0;
    for (const std::size_t size : {std::size_t{5}, max_size * 4, max_size * 9 + 1})
      run(variants.back(), size, "in long tiles");
  }

  // CUDA starts groups in order, so the kernels have no fallback there.
  for (tunables settings : variants) {
    settings.max_polls = 1;
    settings.reverse_tile_order = kind != target::cuda;
    settings.max_portion_tiles = 3;
    run(settings, max_size, "stalled");
  }
}

}  // namespace weft_test
