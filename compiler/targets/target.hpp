// What a target is. docs/internals/adding-a-target.md has the steps for a new one.
#pragma once

#include "compiler/ir/facts.hpp"
#include "compiler/ir/profile.hpp"
#include "compiler/pipeline/pass.hpp"
#include "contract/kernel.hpp"
#include "contract/target_order.hpp"

#include <weft/contract/target.hpp>

namespace weft::compiler {

/// A kernel's variants, in order of preference.
using Variants = std::vector<image::Variant>;

/// The fact that tells a target's pipeline which devices to compile for. Their oldest version is the variant's.
struct Devices {
  std::vector<std::string> chips = {};  ///< as `Target::choose_chips` returned them
  unsigned next_version = UINT_MAX;     ///< devices from this version on have other variants

  void fields(auto& visit) {
    visit("chips", chips);
    visit("next_version", next_version);
  }
};

struct Target {
  target kind;
  Profile profile;

  /// Returns the pipeline from the module that `Profile::calls` asks for to `Profile::final_stage`. It may make several
  /// versions, as when a device's features allow better code, and fills in each one's variant.
  Pipeline (*pipeline)();

  /// Returns the code of one version, which has been verified. It may still change the module and the variant. An error
  /// is the user's: the kernel passes a limit of this target.
  Expected<std::string> (*emit)(Module& module, image::Variant& variant);

  /// The versions of device to compile for, newest first, given those that the kernel tests with `weft::on`.
  std::vector<unsigned> (*versions)(ArrayRef<std::string> chips, const std::set<unsigned>& tested);

  // The members below are optional.

  /// The prefix of this target's chip names in --weft-targets, such as "sm_".
  StringLiteral chip_prefix = "";
  /// Checks the chips that the user has named, if any, and returns those to compile for.
  Expected<std::vector<std::string>> (*choose_chips)(ArrayRef<StringRef> named, const Triple& host) = nullptr;
  /// Reorders or relabels the variants that one run of the pipeline has led to.
  void (*arrange)(Variants& variants) = nullptr;
  /// Whether `emit` is slow enough to give each version a thread. The module must have no debug information by then.
  bool emits_in_parallel = false;
  /// Whether, with -g, the code comes with the portable module's source lines.
  bool describes_lines = false;
};

#define WEFT_DECLARE_TARGET(name) const Target& name##_target();
WEFT_TARGETS_BY_PREFERENCE(WEFT_DECLARE_TARGET)
#undef WEFT_DECLARE_TARGET

/// `oldest`, and each of the `others` that is newer, newest first.
inline std::vector<unsigned> versions_from(unsigned oldest, std::set<unsigned> others) {
  others.insert(oldest);
  return {others.rbegin(), std::make_reverse_iterator(others.find(oldest))};
}

/// An implementation of `Target::versions` for a target that has no chips.
template <unsigned Oldest>
std::vector<unsigned> tested_versions_from(ArrayRef<std::string> /*chips*/, const std::set<unsigned>& tested) {
  return versions_from(Oldest, tested);
}

/// Returns the module, after a change to its variant.
inline std::unique_ptr<Module> with_variant(std::unique_ptr<Module> module,
                                            function_ref<void(image::Variant&)> change) {
  update_facts<image::Variant>(*module, change);
  return module;
}

}  // namespace weft::compiler
