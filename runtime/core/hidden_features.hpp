// Makes devices seem to lack features, so that code for lesser ones can be tried on any.
#pragma once

#include <cstdint>

namespace weft::runtime {

/// The `feature_bit`s that WEFT_DISABLE_FEATURES lists. Throws if it holds anything else.
std::uint64_t hidden_features();

}  // namespace weft::runtime
