// Runs `double` in software, for the devices that lack it.
#pragma once

#include "compiler/ir/profile.hpp"
#include "compiler/pipeline/pass.hpp"

namespace weft::compiler {

/// Returns a copy of the kernel whose profile has no double, or null if the kernel uses none.
std::unique_ptr<Module> copy_without_doubles(Module& module);

/// If the profile has no double, holds each one in an integer, and links software for its arithmetic. Expects
/// `structured_optimisation` to have run.
///
///   before:  %y = fmul double %x, 0.1
///   after:   %y = call i64 @multiply(i64 %x, i64 0x3fb999999999999a)
void soften_doubles(Module& module, const Profile& profile, const image::Variant& variant, Library& library,
                    Optimiser& optimiser, Diagnostics& diagnostics);

}  // namespace weft::compiler
