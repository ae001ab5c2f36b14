// What a kernel asks about its target, and what it declares about itself.
#pragma once

#include "compiler/llvm.hpp"

#include <weft/target.hpp>

#include <array>

namespace weft::compiler {

/// The arguments of one `weft::on`.
struct Question {
  target where;
  unsigned version;

  bool holds_for(target actual, unsigned actual_version) const { return where == actual && version <= actual_version; }
  friend auto operator<=>(const Question&, const Question&) = default;
};

/// Empty if the kernel is the same for every target. One whose arguments are not constants is listed
/// for every target, with version 0.
std::set<Question> questions_of(Function& entry);

/// Answers every `weft::on`, and reads `weft::target_version()` from the launch's context.
///
///   before:  %new = call i1 @weft.on(i32 cuda, i32 900)
///   after:   ; %new is true for (cuda, 900), and false for (cuda, 700)
void fold_reflection(Function& entry, target where, unsigned version, int matrix_lanes = 0);

struct Declarations {
  std::array<std::uint32_t, 3> group_size = {};  ///< zeros if none is declared
  std::array<std::uint32_t, 3> cluster_size = {};
  std::uint32_t resident_groups = 0;
  bool independent_threads = false;  ///< it is the body of a `for_each`
  std::string unavailable;           ///< why it is not for this target, if it says
  std::uint32_t targets = ~0U;       ///< a bit for each

  /// Empty if it is for the target.
  std::string refusal(target where) const;
};

/// Removes the markers of these, and makes the group size a constant if it is declared.
///
/// Expects branches on the target to be gone, so that each target may have its own size.
Declarations apply_declarations(Function& entry);

}  // namespace weft::compiler
