// What the pipelines of several GPU targets have in common.
#pragma once

#include "compiler/ir/profile.hpp"
#include "compiler/pipeline/pass.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// For hardware that runs a subgroup in lock step: lets its threads wait for each other's locks, and stops a group
/// together when one of its threads has failed. It leaves no `thread_exit` or `barrier_any` builtin.
Pipeline lockstep_failure_handling();

/// Fills in the variant's use of shared memory. More than 48 KB becomes part of the launch's dynamic memory: CUDA
/// allows it only there, and AMD's back end would refuse what a larger chip can hold.
void place_shared_memory(Function& entry, const Profile& profile, image::Variant& variant);

/// For one of LLVM's back ends: infers address spaces, chooses unrolling, and runs LLVM's full pipeline.
Pipeline gpu_optimisation();

}  // namespace weft::compiler
