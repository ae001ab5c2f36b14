#include "kernels/output_check.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace bench {
namespace {

std::vector<std::uint32_t> choose_indices(std::size_t size, std::size_t samples) {
  std::vector<std::uint32_t> indices(std::min(size, samples));
  if (size <= samples) {
    std::iota(indices.begin(), indices.end(), 0U);
    return indices;
  }
  std::mt19937_64 random(1);
  for (std::uint32_t& index : indices) index = random() % size;
  indices.front() = 0;  // Mistakes gather at the ends.
  indices.back() = size - 1;
  return indices;
}

}  // namespace

OutputCheck::OutputCheck(Output output, const Reference& reference)
    : output_(std::move(output)),
      tolerance_(reference.tolerance),
      outliers_(reference.outliers),
      indices_(choose_indices(output_.size, reference.samples)) {
  expected_.reserve(indices_.size());
  for (const std::uint32_t index : indices_) expected_.push_back(reference.element(index));
}

void OutputCheck::verify(const std::string& who, const std::function<void()>& run) const {
  output_.poison();
  run();
  if (const std::uint32_t unwritten = output_.count_poisoned())
    throw std::runtime_error(who + " left " + std::to_string(unwritten) + " of " + std::to_string(output_.size) +
                             " elements unwritten");

  const std::vector<double> got = output_.gather(indices_);
  std::size_t wrong = 0, example = 0;
  bool all_finite = true;
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (std::abs(got[i] - expected_[i]) <= tolerance_) continue;
    ++wrong;
    if (all_finite) example = i;
    all_finite = all_finite && std::isfinite(got[i]);
  }
  if (all_finite && wrong <= outliers_ * got.size()) return;

  std::ostringstream message;
  message.precision(9);
  message << who << " is wrong in " << wrong << " of the " << got.size() << " elements checked: element "
          << indices_[example] << " is " << got[example] << ", not " << expected_[example];
  throw std::runtime_error(message.str());
}

}  // namespace bench
