// The pipelines from a front end's module to the portable module that targets take.
#pragma once

#include "compiler/pipeline/pass.hpp"

namespace weft::compiler {

/// Takes a kernel from the source stage to the inlined stage. It runs once for each kernel.
Pipeline inlining_pipeline();

/// Folds what the kernel asks about the device in its `Specialisation`, and collects its `Declarations`. It runs once
/// for all the targets and versions that give the same answers.
Pipeline specialisation_pipeline();

/// Takes a specialised kernel to the portable stage.
Pipeline portable_pipeline();

}  // namespace weft::compiler
