// A function's control flow as a tree of ifs and loops over its own blocks.
#pragma once

#include "compiler/passes/optimiser.hpp"

namespace weft::compiler {

struct Statement;
using Sequence = std::vector<Statement>;

struct Statement {
  enum class Kind : std::uint8_t {
    code,            ///< the instructions of `block`, between its phis and its terminator
    assign_phis,     ///< gives the phis of `block` their values for the edge from `from`, all at once
    clear_flag,      ///< of `block`; this also declares the flag
    set_flag,        ///< of `block`
    if_flag,         ///< runs `body` if the flag of `block` is set
    if_condition,    ///< runs `body` if `value` is `expected`, and else `otherwise`
    loop,            ///< repeats `body` until it is left
    leave_loop,      ///< the innermost one
    leave_function,  ///< with `value`, unless that is null
  };

  Kind kind;
  BasicBlock* block = nullptr;
  BasicBlock* from = nullptr;
  Value* value = nullptr;
  bool expected = true;
  Sequence body = {}, otherwise = {};
};

/// No block appears twice, so threads meet again at every barrier and collective. A block where paths
/// join is placed after its dominator; where control may also pass it by, it runs under a flag:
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

/// First changes the function so that its loops are reducible, with one latch and one exit each.
StructuredForm structure(Function& function, Optimiser& optimiser);

/// The same for ordinary IR, at any depth. Only phis need variables.
Sequence nest(Function& function, Optimiser& optimiser);

}  // namespace weft::compiler
