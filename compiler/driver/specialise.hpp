// Works out which portable modules a kernel needs, and makes them.
#pragma once

#include "compiler/driver/target_selection.hpp"
#include "compiler/driver/workspace.hpp"
#include "compiler/ir/diagnostics.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/pipeline/pass.hpp"
#include "compiler/targets/target.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// One run of a target's pipeline that the kernel needs.
struct Build {
  const SelectedTarget& selected;
  image::Variant variant;  ///< the variant that the pipeline starts with
  Devices devices;
  Module* portable;  ///< null if the kernel has declared that it is not for the target, and the variant says so
};

struct Specialised {
  KernelInfo info;
  std::vector<Build> builds;  ///< in the order of the kernel's variants
  Versions modules;           ///< targets and versions that answer the kernel's queries alike share one
};

/// Specialises a source-stage kernel for each target and version. After an error, the result has no builds.
Specialised specialise(StringRef bitcode, ArrayRef<SelectedTarget> targets, Workspace& workspace,
                       Diagnostics& diagnostics);

}  // namespace weft::compiler
