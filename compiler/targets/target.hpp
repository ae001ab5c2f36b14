// What the compiler needs from a target. A new one is a folder here and a line in target.cpp.
#pragma once

#include "compiler/passes/legality.hpp"
#include "compiler/passes/source_map.hpp"
#include "compiler/passes/variables.hpp"
#include "image/kernel.hpp"

#include <weft/target.hpp>

namespace weft::compiler {

/// Best first.
using Variants = std::vector<image::Variant>;

/// The error of a target that lacks what one instruction needs.
struct Lack : ErrorInfo<Lack, StringError> {
  Lack(const Twine& message, const Instruction& user)
      : ErrorInfo(message, inconvertibleErrorCode()), location(user.getDebugLoc()) {}

  static inline char ID = 0;
  const DILocation* location;
};

/// A kernel in the host's module.
struct KernelSource {
  Function& entry;
  ArrayRef<ProgramVariable> variables;
  const SourceMap& sources;
  bool is_convergent;  ///< no thread returns before a collective that others reach
};

class Target {
 public:
  Target() = default;
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  virtual ~Target() = default;

  /// The versions to compile for, newest first, given those that the kernel tests.
  virtual std::vector<unsigned> versions(const std::set<unsigned>& tested) const = 0;

  /// The values of `marker::matrix_lanes` that a kernel with tiles is compiled for, best first. 0 follows them.
  virtual std::vector<int> optional_matrix_lanes() const { return {}; }

  /// Completes the variant with its architecture, code and use of memory; more than once, if a device's
  /// features allow better code.
  ///
  /// `module` is the target's to change. It is legal and simplified, with failures and printing lowered;
  /// only the first group of `Marker`s is left. The variant has its version, group size and flags.
  /// An error is the user's: the kernel passes a limit of this target.
  virtual Expected<Variants> compile(Module& module, const image::Kernel& kernel, image::Variant variant) = 0;

  /// As `compile`, for a target whose code is tied to chips. Those from `next_version` on have other variants.
  virtual Expected<Variants> compile_below(unsigned /*next_version*/, Module& module, const image::Kernel& kernel,
                                           image::Variant variant) {
    return compile(module, kernel, std::move(variant));
  }

  /// Whether it wants `compile_source` in place of those two. No cache keeps what that gives, since it holds lines.
  virtual bool compiles_source() const { return false; }
  virtual Expected<Variants> compile_source(const KernelSource& /*source*/, Module& /*module*/,
                                            const image::Variant& /*common*/) {
    llvm_unreachable("only a target that compiles the source is given it");
  }

  /// What its code depends on besides --weft-targets, the host's triple and the arguments of `compile_below`.
  virtual std::string settings() const { return ""; }

  /// Where the kernel that it last compiled is left slow. The caller takes them.
  std::vector<Violation> remarks;

 protected:
  /// `oldest`, and each of the `others` that is newer.
  static std::vector<unsigned> from_baseline(unsigned oldest, std::set<unsigned> others) {
    others.insert(oldest);
    return {others.rbegin(), std::make_reverse_iterator(others.find(oldest))};
  }
};

struct SelectedTarget {
  target kind;
  bool named;  ///< by the user, who then wants an error if a kernel cannot be built for it
  std::unique_ptr<Target> compiler;
};

/// `list` is the value of --weft-targets: targets and chips between commas, in which "all", or nothing, means all but
/// `check`. Debug information adds that.
Expected<std::vector<SelectedTarget>> select_targets(StringRef list, const Module& host, Library& library);

}  // namespace weft::compiler
