// Finds the C++ constructs that a kernel cannot use, before they reach a back end.
//
// A construct is *dear* if a pass after simplification lowers it, as the heap is. It is worth more optimisation to be
// rid of one, and an error only if it is still there after those passes. An *illegal* construct no pass can lower.
#pragma once

#include "compiler/ir/diagnostics.hpp"
#include "compiler/ir/profile.hpp"
#include "compiler/link/library.hpp"

namespace weft::compiler {

/// Attribute of a function that stands for one of the host's ifuncs.
inline constexpr StringLiteral chosen_at_load_attribute = "weft.chosen_at_load";

/// What is wrong with an instruction.
struct Problem {
  std::string message;
  bool is_dear = false;
  std::string missing_symbol = {};  ///< as in `Violation`
};

/// Judges the instructions of one module, whose constants must not change meanwhile.
class Legality {
 public:
  Legality(const Module& module, Library& library);

  /// Returns the instruction's problem, if any. Of several, one that is illegal comes first.
  std::optional<Problem> problem_of(const Instruction& instruction);

  bool is_dear(const Instruction& instruction);
  bool is_illegal(const Instruction& instruction);

 private:
  std::optional<Problem> check_constant(const Constant& constant);

  Profile profile_;
  Library& library_;
  DenseMap<const Constant*, std::optional<Problem>> constants_;
};

/// Returns every illegal instruction of a function, in order. Those that are only dear are left out.
std::vector<Violation> find_illegal_instructions(Function& function, Library& library);

/// Returns a violation for each cause of dear or illegal code under the module's `Profile`, at its first occurrence.
/// All that one line of the user's code meets inside a library is one cause, except that each missing symbol is its
/// own. A portable module has the default profile, so a violation there rules out every device.
std::vector<Violation> find_violations(Module& module, Library& library);

}  // namespace weft::compiler
