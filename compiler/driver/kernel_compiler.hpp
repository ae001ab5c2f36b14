// The whole way from kernels at the source stage to their images.
#pragma once

#include "compiler/driver/image_cache.hpp"
#include "compiler/driver/jobs.hpp"
#include "compiler/driver/specialise.hpp"
#include "compiler/driver/target_job.hpp"
#include "compiler/driver/target_selection.hpp"
#include "compiler/ir/diagnostics.hpp"
#include "compiler/ir/kernel_file.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/targets/target.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

struct CompiledKernel {
  image::Kernel kernel;
  std::vector<ProgramVariable> variables;  ///< those with a slot, in its order
  Diagnostics diagnostics;                 ///< if there are errors, the kernel is incomplete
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
  /// One `Build` of a kernel.
  struct Part {
    const SelectedTarget& selected;
    image::Variant common;
    std::string key = {};  ///< under which to store its variants, unless they came from the cache
    TargetOutput output = {};
  };
  struct Work {
    KernelSource source;
    std::string key = {};  ///< under which to store the kernel, unless it came from the cache
    CompiledKernel result = {};
    std::deque<Part> parts = {};
  };
  /// A module that several builds take, which is saved only if one of them is not in the cache.
  struct SharedInput {
    std::string fingerprint;
    std::shared_ptr<const std::string> bitcode;
  };

  void start_kernel(Work& work);
  void start_part(const Build& build, const KernelSource& source, SharedInput& portable, Part& part);
  Variants finish_part(Part& part, Diagnostics& diagnostics) const;

  std::vector<SelectedTarget> targets_;
  std::string targets_key_;
  Triple host_;
  bool wants_remarks_;
  ImageCache cache_;
  std::deque<Work> works_;
  Jobs jobs_;  ///< last, since its destructor waits for those that use the rest
};

}  // namespace weft::compiler
