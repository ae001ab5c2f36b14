// Reduces a function to what the vectoriser takes.
#pragma once

#include "compiler/ir/diagnostics.hpp"
#include "compiler/ir/optimiser.hpp"
#include "compiler/ir/profile.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Leaves no value of a compound type, no integer wider than the profile's, no copy of memory and no switch. Inlines
/// each callee that has large variables, since every lane will need its own.
///
///   before:  %pair = load {i32, float}, ptr %p
///   after:   %first = load i32, ptr %p;  %second = load float, ptr (%p + 4)
void reduce_to_scalars(Function& function, const Profile& profile, const image::Variant& variant, Optimiser& optimiser,
                       Diagnostics& diagnostics);

}  // namespace weft::compiler
