// What the kernel IR says about the host's ordinary variables, which a kernel may read but not write.
#pragma once

#include "compiler/llvm.hpp"
#include "contract/host_object.hpp"

namespace weft::compiler {

/// Attribute of a variable, in the host's IR and in a kernel's, that is const and has no mutable member. IR does not
/// otherwise say so of a variable with a dynamic initialiser.
inline constexpr StringLiteral const_attribute = "weft.const";
/// Attribute of a kernel's copy of a `thread_local` variable.
inline constexpr StringLiteral thread_local_attribute = "weft.thread_local";
/// Attribute of a kernel's copy of a local static, or of its guard, if a launch is to run the static's initialiser
/// first. Its value is the host's symbol for the guard.
inline constexpr StringLiteral initialiser_attribute = "weft.initialiser";

/// What the runtime must know of a variable beyond its `ImplicitArgument`.
struct HostVariable {
  std::string host_symbol;
  std::string guard = {};  ///< as `initialiser_attribute` says
  std::vector<image::PointerRun> pointers = {};
  bool follows_twice = false;  ///< as in `image::HostObject`

  void fields(auto& visit) {
    visit("host_symbol", host_symbol);
    visit("guard", guard);
    visit("pointers", pointers);
    visit("follows_twice", follows_twice);
  }
};

/// The fact that lists the variables which have a guard or pointers.
struct HostVariables {
  std::vector<HostVariable> variables;

  void fields(auto& visit) { visit("variables", variables); }
};

inline bool is_const(const GlobalVariable& variable) {
  return variable.isConstant() || variable.hasAttribute(const_attribute);
}

/// Whether the global holds the program's data, and has a known size. Vtables, type information and the standard
/// streams are not data.
bool is_plain_data(const GlobalVariable& variable);

/// Returns where a type has pointers.
std::vector<image::PointerRun> pointers_in(Type* type, const DataLayout& layout);

}  // namespace weft::compiler
