// Reads --weft-targets.
#pragma once

#include "compiler/targets/target.hpp"

namespace weft::compiler {

struct SelectedTarget {
  const Target& target;
  std::vector<std::string> chips;
  bool is_required;  ///< the user has named it, and so wants an error if a kernel cannot be built for it
};

ArrayRef<const Target*> all_targets();

/// Parses a comma-separated list of targets and chips. "all", or an empty list, means all targets but `check`, which
/// `has_debug_information` adds. A name that ends in ":optional" is not required.
Expected<std::vector<SelectedTarget>> select_targets(StringRef list, const Triple& host, bool has_debug_information);

}  // namespace weft::compiler
