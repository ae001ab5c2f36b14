// Instruments every access that is not provably inside one of the thread's own variables.
#pragma once

#include "compiler/targets/check/hooks.hpp"

namespace weft::compiler {

/// Inserts the runtime's checks. An access is checked against the object that its pointer came from, so one that lands
/// in another object is still found. The variables that checked accesses may reach get a red zone, and are registered
/// with the runtime.
///
///   before:  %p = getelementptr float, ptr %row, i64 %i;  %x = load float, ptr %p
///   after:   %p = ...;  call @weft_check_access(site, %row, %p, 4);  %x = load float, ptr %p
void check_accesses(Function& function, Hooks& hooks);

}  // namespace weft::compiler
