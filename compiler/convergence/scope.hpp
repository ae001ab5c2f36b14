// The two sets of threads that must reach a collective together.
#pragma once

#include "compiler/ir/builtins.hpp"

namespace weft::compiler {

enum class Scope : std::uint8_t { group, subgroup };

/// Whether all threads of the scope must execute the instruction together. A group's barrier needs whole subgroups too.
inline bool synchronises(const Value& value, Scope scope) {
  return scope == Scope::group ? is_group_barrier(value) : is_collective(value);
}

/// Whether `value` is a collective of exactly this scope.
inline bool belongs_to(const Value& value, Scope scope) {
  return is_collective(value) && is_group_barrier(value) == (scope == Scope::group);
}

inline bool has_collectives(Function& function, Scope scope) {
  return any_of(instructions(function), [&](const Instruction& each) { return belongs_to(each, scope); });
}

}  // namespace weft::compiler
