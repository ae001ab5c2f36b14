// What Clang's -fpass-plugin loads.
#include "compiler/plugin/embed.hpp"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>

namespace weft::compiler {
namespace {

cl::opt<std::string> targets("weft-targets", cl::desc("The targets to compile kernels for, between commas"));
cl::opt<bool> contract("weft-contract", cl::init(true), cl::desc("Let kernels fuse any multiply and add"));
cl::opt<bool> print_portable("weft-print-portable", cl::desc("Print each kernel's IR as the targets receive it"));

struct EmbedKernels : PassInfoMixin<EmbedKernels> {
  static PreservedAnalyses run(Module& host, ModuleAnalysisManager& /*analyses*/) {
    return embed_kernels(host, {targets, contract, print_portable}) ? PreservedAnalyses::none()
                                                                    : PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

void register_passes(PassBuilder& builder) {
  builder.registerPipelineStartEPCallback(
      [](ModulePassManager& passes, OptimizationLevel) { passes.addPass(EmbedKernels()); });
}

}  // namespace
}  // namespace weft::compiler

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "weft", WEFT_VERSION, weft::compiler::register_passes};
}
