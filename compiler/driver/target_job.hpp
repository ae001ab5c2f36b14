// Runs one target's pipeline and emitter on a kernel.
#pragma once

#include "compiler/driver/jobs.hpp"
#include "compiler/ir/diagnostics.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/targets/target.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// All that a target's job needs, in a form that belongs to no context.
struct TargetInput {
  const Target& target;
  std::shared_ptr<const std::string> bitcode;
  KernelInfo info;
  image::Variant variant;
  Devices devices;
};

/// The results of one target's job, which are complete once all jobs have ended.
struct TargetOutput {
  struct Version {
    image::Variant variant;
    std::string problem = {};  ///< why the emitter gave no code
    std::vector<Diagnostic> llvm_errors = {};
  };

  Diagnostics diagnostics;  ///< an error here refuses the kernel for this target alone
  std::vector<Diagnostic> llvm_errors;
  std::vector<Version> versions;
};

/// Runs the target's pipeline and emitter. It may add more jobs, so `output` must stay at its address until all have
/// ended.
void compile_for_target(const TargetInput& input, TargetOutput& output, Jobs& jobs);

}  // namespace weft::compiler
