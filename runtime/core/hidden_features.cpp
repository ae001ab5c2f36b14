#include "runtime/core/hidden_features.hpp"

#include "runtime/core/message.hpp"

#include <weft/contract/target.hpp>

#include <algorithm>
#include <cstdlib>
#include <sstream>

namespace weft::runtime {
namespace {

feature feature_named(const std::string& name) {
  std::string known;
  for (int i = 0; i < detail::feature_count; ++i) {
    const auto each = static_cast<feature>(i);
    if (name == to_string(each)) return each;
    known += concat(i == 0 ? "" : ", ", to_string(each));
  }
  fail(errc::invalid_argument, "unknown feature '", name, "' in WEFT_DISABLE_FEATURES; the features are ", known);
}

}  // namespace

std::uint64_t hidden_features() {
  const char* const setting = std::getenv("WEFT_DISABLE_FEATURES");
  if (setting == nullptr) return 0;
  std::string list = setting;
  std::ranges::replace(list, ',', ' ');
  std::istringstream names(list);
  std::uint64_t hidden = 0;
  for (std::string name; names >> name;) hidden |= detail::feature_bit(feature_named(name));
  return hidden;
}

}  // namespace weft::runtime
