// Hides device features, so that the fallback code for less capable devices can be tested on any device.
#pragma once

#include <cstdint>

namespace weft::runtime {

/// Returns the `feature_bit`s that WEFT_DISABLE_FEATURES lists. Throws if it names an unknown feature.
std::uint64_t hidden_features();

}  // namespace weft::runtime
