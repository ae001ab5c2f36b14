#include "algorithms.hpp"

namespace weft_test {

bool AlgorithmTest::is_emulated() const {
  const target kind = q.device().target();
  return kind == target::check || is_software_driver() || q.device().model().find("tand-in") != std::string::npos;
}

void AlgorithmTest::for_trials(std::size_t most, const std::function<void(const Trial&)>& test) const {
  const target kind = q.device().target();
  u32 seed = 0;
  const auto run = [&](const plan& how, std::size_t size, const char* manner) {
    SCOPED_TRACE(testing::Message() << size << " items, seed " << seed << ", tier " << int(how.tier) << ", " << manner);
    if (!HasFailure()) test({how, size, seed++});
  };

  const plan usual(q);
  for (const std::size_t size : {0, 1, 2, 3, 33, 257, 4096, 12288, 12289}) run(usual, std::min(size, most), "usual");
  for (u32 i = 0; i < (is_emulated() ? 2 : 24); ++i)
    run(usual, 1 + scramble(i) % (is_emulated() ? most : most * 40 >> i / 2), "usual");

  std::vector<plan> plans = {usual};
  for (const tier lesser : {tier::small, tier::serial}) {
    const bool is_compiled = kind == target::vulkan || kind == target::opencl || kind == target::check;
    if (!is_compiled || lesser <= usual.tier) continue;
    plans.emplace_back(q).tier = lesser;
    for (const std::size_t size : {std::size_t{5}, most / 2}) run(plans.back(), size, "usual");
  }

  if (kind == target::cuda) {
    plans.emplace_back(q).least_huge = 0;
    for (const std::size_t size : {std::size_t{5}, most * 4, most * 9 + 1}) run(plans.back(), size, "in long tiles");
  }

  // CUDA starts groups in order, so the kernels have no fallback there.
  for (plan how : plans) {
    how.patience = 1;
    how.backwards = kind != target::cuda;
    how.portion_tiles = 3;
    run(how, most, "stalled");
  }
}

}  // namespace weft_test
