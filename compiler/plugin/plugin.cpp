// What Clang's -fpass-plugin loads.
#include "compiler/driver/jobs.hpp"
#include "compiler/frontend/cuda_source.hpp"
#include "compiler/frontend/type_tests.hpp"
#include "compiler/link/program/saving.hpp"
#include "compiler/plugin/const_variables.hpp"
#include "compiler/plugin/copy_proofs.hpp"
#include "compiler/plugin/cuda/device_view.hpp"
#include "compiler/plugin/cuda/inline_ptx.hpp"
#include "compiler/plugin/cuda/kernels.hpp"
#include "compiler/plugin/cuda/variables.hpp"
#include "compiler/plugin/embed.hpp"
#include "compiler/plugin/link_step.hpp"
#include "compiler/plugin/stdpar/loops.hpp"
#include "compiler/plugin/stdpar/waits.hpp"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/thread.h>

namespace weft::compiler {
namespace {

cl::opt<std::string> targets("weft-targets", cl::desc("The targets to compile kernels for, between commas"));
cl::opt<std::string> ir_folder("weft-save-ir", cl::desc("The folder in which to save each kernel's IR"));
cl::opt<std::string> cache_key("weft-cache-key", cl::desc("Unused; weft++ passes it for ccache to hash"));
cl::opt<std::string> link_folder("weft-link", cl::desc("Run the link step, with the files in this folder"));

struct EmbedKernels : PassInfoMixin<EmbedKernels> {
  PreservedAnalyses run(Module& host, ModuleAnalysisManager& /*analyses*/) const {
    bool changed = false;
    llvm::thread(std::optional(stack_bytes), [&] {
      const CopyProofs proofs = prove_copies(host);
      changed = record_const_variables(host) || proofs.has_probes;
      changed |= answer_loop_queries(host);
      DeviceView view(host, std::exchange(frontend::cuda_file().device_view, {}));
      view.keep(split_cuda_kernels(host));
      prepare_cuda_variables(host);
      if (const unsigned architecture = frontend::cuda_file().architecture) translate_inline_ptx(host, architecture);
      if (proofs.all_hold) changed |= embed_kernels(host, options);
    }).join();
    changed |= strip_type_tests(host);
    return changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }

  Options options;
};

struct FinishHostCode : PassInfoMixin<FinishHostCode> {
  static PreservedAnalyses run(Module& host, ModuleAnalysisManager& /*analyses*/) {
    const bool has_waits = defer_waits(host);
    return name_local_addresses(host) || has_waits ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

/// weft++ has Clang run this on an empty module, so that the link step gets the LLVM that compiling does.
struct LinkStep : PassInfoMixin<LinkStep> {
  PreservedAnalyses run(Module& empty, ModuleAnalysisManager& /*analyses*/) const {
    llvm::thread(std::optional(stack_bytes), [&] {
      if (Error error = run_link_step(folder)) empty.getContext().emitError("weft: " + toString(std::move(error)));
    }).join();
    return PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }

  std::string folder;
};

void register_passes(PassBuilder& builder) {
  if (const std::string folder = link_folder; !folder.empty()) {
    link_folder.reset();  // Any option of LLVM's would turn the cache off.
    builder.registerPipelineStartEPCallback(
        [folder](ModulePassManager& passes, OptimizationLevel /*level*/) { passes.addPass(LinkStep{{}, folder}); });
    return;
  }
  builder.registerPipelineStartEPCallback([](ModulePassManager& passes, OptimizationLevel level) {
    passes.addPass(EmbedKernels{{}, {targets, ir_folder, level == OptimizationLevel::O1}});
  });
  builder.registerOptimizerLastEPCallback([](ModulePassManager& passes, OptimizationLevel /*level*/,
                                             ThinOrFullLTOPhase /*phase*/) { passes.addPass(FinishHostCode()); });
}

}  // namespace
}  // namespace weft::compiler

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "weft", WEFT_VERSION, weft::compiler::register_passes};
}
