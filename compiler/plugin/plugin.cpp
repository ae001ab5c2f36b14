// What Clang's -fpass-plugin loads.
#include "compiler/driver/jobs.hpp"
#include "compiler/frontend/type_tests.hpp"
#include "compiler/plugin/const_variables.hpp"
#include "compiler/plugin/copy_proofs.hpp"
#include "compiler/plugin/embed.hpp"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/thread.h>

namespace weft::compiler {
namespace {

cl::opt<std::string> targets("weft-targets", cl::desc("The targets to compile kernels for, between commas"));
cl::opt<std::string> ir_folder("weft-save-ir", cl::desc("The folder in which to save each kernel's IR"));
cl::opt<std::string> cache_key("weft-cache-key", cl::desc("Unused; weft++ passes it for ccache to hash"));

struct EmbedKernels : PassInfoMixin<EmbedKernels> {
  PreservedAnalyses run(Module& host, ModuleAnalysisManager& /*analyses*/) const {
    bool changed = false;
    llvm::thread(std::optional(stack_bytes), [&] {
      const CopyProofs proofs = prove_copies(host);
      changed = record_const_variables(host) || proofs.has_probes;
      if (proofs.all_hold) changed |= embed_kernels(host, options);
    }).join();
    changed |= strip_type_tests(host);
    return changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }

  Options options;
};

void register_passes(PassBuilder& builder) {
  builder.registerPipelineStartEPCallback([](ModulePassManager& passes, OptimizationLevel level) {
    passes.addPass(EmbedKernels{{}, {targets, ir_folder, level == OptimizationLevel::O1}});
  });
}

}  // namespace
}  // namespace weft::compiler

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "weft", WEFT_VERSION, weft::compiler::register_passes};
}
