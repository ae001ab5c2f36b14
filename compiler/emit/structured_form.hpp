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
    clear_flag,    ///< of `block`; this also declares the flag
    set_flag,      ///< of `block`
    if_flag,       ///< runs `body` if the flag of `block` is set
    if_condition,  ///< runs `body` if `value` is `expected`, and else `otherwise`
    loop,          ///< repeats `body` until it is left
    break_loop,    ///< the innermost one
    return_value,  ///< with `value`, unless that is null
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

/// Expects the structured stage.
StructuredForm structure(Function& function);

/// Builds the tree for ordinary IR, at any depth, after normalising its loops. Only phis need variables.
Sequence nest(Function& function, Optimiser& optimiser);

}  // namespace weft::compiler
