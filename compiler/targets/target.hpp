// What the compiler needs from a target. A new one is a folder here and a line in target.cpp.
#pragma once

#include "compiler/passes/library.hpp"
#include "image/kernel.hpp"

#include <weft/target.hpp>

namespace weft::compiler {

class Target {
 public:
  Target() = default;
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  virtual ~Target() = default;

  /// The versions to compile for, newest first, given those that the kernel tests.
  virtual std::vector<unsigned> versions(const std::set<unsigned>& tested) const = 0;

  /// Fills in the variant's architecture, code and use of memory.
  ///
  /// `module` is the target's to change. It is legal and simplified, with failures and printing lowered;
  /// only the first group of `Marker`s is left. The variant has its version, group size and flags.
  /// An error is the user's: the kernel passes a limit of this target.
  virtual Error compile(Module& module, const image::Kernel& kernel, image::Variant& variant) = 0;
};

struct SelectedTarget {
  target kind;
  bool named;  ///< by the user, who then wants an error if a kernel cannot be built for it
  std::unique_ptr<Target> compiler;
};

/// `list` is the value of --weft-targets: targets and chips between commas, or nothing for all.
Expected<std::vector<SelectedTarget>> select_targets(StringRef list, const Triple& host, Library& library);

}  // namespace weft::compiler
