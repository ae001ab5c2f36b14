// The functions that a `check` variant's code calls.
#pragma once

namespace weft::runtime::check {

/// A hook of contract/programs/check.hpp, or else a function of the system's libraries; null if there is none.
void* find_import(const char* name);

}  // namespace weft::runtime::check
