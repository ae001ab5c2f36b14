// The functions that a `check` variant's code calls.
#pragma once

namespace weft::runtime::check {

/// Returns a hook that contract/programs/check.hpp names, or else a function of the system's libraries, or null.
void* find_import(const char* name);

}  // namespace weft::runtime::check
