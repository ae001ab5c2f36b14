// The partial pipelines that take a portable kernel to the structured stage. Each follows the `Profile`.
#pragma once

#include "compiler/ir/optimiser.hpp"
#include "compiler/ir/profile.hpp"
#include "compiler/link/library.hpp"
#include "compiler/pipeline/pass.hpp"

namespace weft::compiler {

/// A kernel that computes with `half` first gets a version for the devices that have it.
Versions version_by_half(std::unique_ptr<Module> module);

/// Links the device library and optimises. The result is ordinary IR that any LLVM pass may still change.
Pipeline structured_optimisation();

/// Gives every access a `Location` (see ir/objects.hpp and memory.hpp), and leaves no other pointer. Expects failed
/// threads to have been dealt with.
Pipeline memory_legalisation();

/// Leaves only the types and operations of types.hpp, and adds the features that they need to the variant.
Pipeline type_legalisation();

/// Gives each loop one entry, one latch and one exit, as emit/structured_form.hpp expects. It comes last.
void normalise_loops(Function& function, Optimiser& optimiser);

/// Unrolls the loops that are marked for it, optimises without copying any other block, and splits vectors.
PipelineStep unroll_and_clean_up(const std::string& simplify_branches);

/// Inlines the device library's version of each C function that the profile's language does not have itself.
void link_c_library(Module& module, const Profile& profile, Library& library, Optimiser& optimiser);

}  // namespace weft::compiler
