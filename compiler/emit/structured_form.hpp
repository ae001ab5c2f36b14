// A function's control flow as a tree of ifs and loops over its own blocks.
#pragma once

#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

struct Statement;
using Sequence = std::vector<Statement>;

struct Statement {
  enum class Kind : std::uint8_t {
    code,          ///< the instructions of `block`, between its phis and its terminator
    assign_phis,   ///< gives the phis of `block` their values for the edge from `from`, all at once
    clear_flag,    ///< declares and clears the flag of `block`
    set_flag,      ///< sets the flag of `block`
    if_flag,       ///< runs `body` if the flag of `block` is set
    if_condition,  ///< runs `body` if `value` is `expected`, and else `otherwise`
    loop,          ///< repeats `body`, which starts with `block`, until it is left
    break_loop,    ///< leaves the innermost loop
    return_value,  ///< returns `value`, or nothing if that is null
  };

  Kind kind;
  BasicBlock* block = nullptr;
  BasicBlock* from = nullptr;
  Value* value = nullptr;
  bool expected = true;
  Sequence body = {}, otherwise = {};
};

/// A function's structured control flow. No block appears twice, so threads reconverge at every barrier and collective.
/// A block where paths join is placed after its dominator. If control may also skip it, it runs under a flag:
///
///   a: if (x) goto b; else goto c;          a;  flag = false;
///   b: if (y) goto c; else goto d;          if (x) { b; if (y) flag = true; } else flag = true;
///   c: goto d;                              if (flag) c;
///   d:                                      d;
struct StructuredForm {
  Sequence body;
  /// The values that need a variable: phis, and whatever is used outside the scope that defines it.
  SetVector<Instruction*> variables;
};

/// Builds the structured form of a function at the structured stage. With `returns_early`, a jump to a block that only
/// returns becomes a return.
StructuredForm structure(Function& function, bool returns_early = true);

/// Builds the tree for ordinary IR, at any depth, after normalising its loops. Only phis need variables.
Sequence nest(Function& function, Optimiser& optimiser);

}  // namespace weft::compiler
