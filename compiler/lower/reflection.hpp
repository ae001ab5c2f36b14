// What a kernel asks about its target, and what it declares about itself.
#pragma once

#include "compiler/ir/kernel_module.hpp"
#include "contract/kernel.hpp"

#include <weft/contract/target.hpp>

#include <array>

namespace weft::compiler {

/// The arguments of one `weft::on`.
struct TargetQuery {
  target where;
  unsigned version;

  bool holds_for(target actual, unsigned actual_version) const { return where == actual && version <= actual_version; }
  friend auto operator<=>(const TargetQuery&, const TargetQuery&) = default;
};

/// Returns the kernel's `weft::on` queries, so an empty set means that it is the same for every target. A query whose
/// arguments are not constants is listed for every target, with version 0.
std::set<TargetQuery> target_queries(Function& entry);

/// Returns the first subgroup size that the kernel declares, or 0. Unlike a group size, it holds for every target.
unsigned declared_subgroup_size(Function& entry);

/// Returns the subgroup size that a value of the `matrix_lanes` builtin stands for.
inline unsigned lanes_in(int matrix_lanes) { return std::abs(matrix_lanes) % 256; }

/// The fact that says which device a module is specialised for.
struct Specialisation {
  target where = target::host;
  unsigned version = 0;
  int matrix_lanes = 0;
  unsigned subgroup_size = 0;       ///< the device's own, if the kernel has fixed that size, and otherwise 0
  bool copies_host_memory = false;  ///< the kernel has `HostAccess`, and the device cannot reach the host's memory

  void fields(auto& visit) {
    visit("where", where);
    visit("version", version);
    visit("matrix_lanes", matrix_lanes);
    visit("subgroup_size", subgroup_size);
    visit("copies_host_memory", copies_host_memory);
  }

  /// The only subgroup size that the module runs with, or 0 for any.
  unsigned required_subgroup_size() const { return subgroup_size != 0 ? subgroup_size : lanes_in(matrix_lanes); }
  /// The bit of the only family of matrix units that the module suits, or 0.
  std::uint64_t required_family() const;
};

/// Answers every `weft::on`, and reads `weft::target_version()` from the launch's context.
///
///   before:  %new = call i1 @weft.on(i32 cuda, i32 900)
///   after:   ; %new is true for (cuda, 900), and false for (cuda, 700)
void fold_reflection(Function& function, const Specialisation& device, image::Variant& variant);

/// What a kernel declares about itself, other than what its variant records.
struct Declarations {
  bool independent_threads = false;  ///< it is the body of a `for_each`
  std::string unavailable;           ///< why it is not for this target, if it says
  std::uint32_t targets = ~0U;       ///< a bit for each target that it is for

  /// Returns why the kernel is not for the target, or an empty string if it is.
  std::string refusal(target where) const;

  void fields(auto& visit) {
    visit("independent_threads", independent_threads);
    visit("unavailable", unavailable);
    visit("targets", targets);
  }
};

/// Turns the builtins that declare something into facts, and makes the group size a constant if it is declared.
///
/// Expects branches on the target to be gone, so that each target may have its own size.
void apply_declarations(Function& entry, Declarations& declared, KernelInfo& info, image::Variant& variant);

}  // namespace weft::compiler
