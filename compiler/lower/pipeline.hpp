// The way from a front end's module to the portable one that targets take.
#pragma once

#include "compiler/pipeline/pass.hpp"

namespace weft::compiler {

/// From the source stage to the inlined one. It runs once for a kernel.
Pipeline inlining_pipeline();

/// Folds what the kernel asks about the device in its `Specialisation`, and collects its `Declarations`. It runs once
/// for all the targets and versions that give the same answers.
Pipeline specialisation_pipeline();

/// From there to the portable stage.
Pipeline portable_pipeline();

}  // namespace weft::compiler
