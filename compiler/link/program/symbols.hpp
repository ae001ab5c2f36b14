// Helpers for the global values of a host module.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Calls `visit` at least once for each global value that a body, an initialiser or an alias names.
void for_each_reference(GlobalValue& user, function_ref<void(GlobalValue&)> visit);

/// Returns the name that object files have for an IR name.
std::string linker_name(StringRef name, const Module& host);

/// Whether any other definition of the symbol must behave as this one does, as for an inline function.
inline bool is_mergeable(const GlobalValue& value) {
  return value.hasLinkOnceODRLinkage() || value.hasWeakODRLinkage() || value.hasAvailableExternallyLinkage();
}

/// Adds a nameless declaration with the type of `like`.
GlobalValue& declare_like(GlobalValue& like);

}  // namespace weft::compiler
