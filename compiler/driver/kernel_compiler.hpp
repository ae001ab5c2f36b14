// Compiles kernels from the source stage to their images.
#pragma once

#include "compiler/driver/image_cache.hpp"
#include "compiler/driver/jobs.hpp"
#include "compiler/driver/specialise.hpp"
#include "compiler/driver/target_job.hpp"
#include "compiler/driver/target_selection.hpp"
#include "compiler/ir/diagnostics.hpp"
#include "compiler/ir/host_variables.hpp"
#include "compiler/ir/kernel_file.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/targets/target.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

struct CompiledKernel {
  image::Kernel kernel;
  std::vector<ProgramVariable> variables;  ///< the variables that have a slot, in slot order
  /// The implicit arguments that mirror something of the host's. Their `abi::variable`s follow those of `variables`.
  std::vector<ImplicitArgument> host_objects;
  std::vector<HostVariable> host_variables;
  std::vector<std::string> tabled_addresses;  ///< as in `KernelInfo`
  bool may_gain_callees = false;              ///< as in `KernelInfo`
  Diagnostics diagnostics;                    ///< if there are errors, the kernel is incomplete
};

/// Compiles kernels, and each kernel's targets, at the same time. The results do not depend on the number of threads.
class KernelCompiler {
 public:
  KernelCompiler(std::vector<SelectedTarget> targets, Triple host, bool wants_remarks);

  /// Starts on a kernel, and does not wait.
  void add(KernelSource source);

  /// Waits, and returns the kernels in the order in which they were added.
  std::vector<CompiledKernel> finish();

 private:
  /// The state of one `Build` of a kernel.
  struct BuildState {
    const SelectedTarget& selected;
    image::Variant common;
    std::string key = {};  ///< cache key for its variants; empty if they came from the cache
    TargetOutput output = {};
  };
  struct KernelState {
    KernelSource source;
    std::string key = {};  ///< cache key for the kernel; empty if it is not to be stored
    CompiledKernel result = {};
    std::deque<BuildState> builds = {};
  };
  /// A module that several builds take, which is saved only if one of them is not in the cache.
  struct SharedInput {
    std::string fingerprint;
    std::shared_ptr<const std::string> bitcode;
  };

  void start_kernel(KernelState& kernel_state);
  void start_build(const Build& build, const KernelSource& source, SharedInput& portable, BuildState& state);
  Variants finish_build(BuildState& state, Diagnostics& diagnostics) const;

  std::vector<SelectedTarget> targets_;
  std::string targets_key_;
  Triple host_;
  bool wants_remarks_;
  ImageCache cache_;
  std::deque<KernelState> kernels_;
  Jobs jobs_;  ///< last, since its destructor waits for jobs that use the other members
};

}  // namespace weft::compiler
