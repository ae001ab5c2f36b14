// Bounds checks for the standard containers whose overruns may stay inside one buffer or variable.
#pragma once

#include "compiler/targets/check/hooks.hpp"

namespace weft::compiler {

/// If `function` indexes or slices a `std::span` or `std::array`, starts it with a call of the `bounds` hook.
void check_container_bounds(Function& function);

/// Gives each call of the `bounds` hook its site, once inlining has settled its line.
void locate_bounds_checks(Module& module, Hooks& hooks);

}  // namespace weft::compiler
