#include "compiler/frontend/ast/cuda/device_view.hpp"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>

namespace weft::frontend {
namespace {

using namespace clang;

constexpr llvm::StringLiteral macro = "__CUDA_ARCH__";

}  // namespace

bool is_device_view(const CompilerInstance& compiler) {
  return llvm::any_of(compiler.getPreprocessorOpts().Macros,
                      [](const auto& definition) { return StringRef(definition.first).starts_with(macro); });
}

bool needs_device_view(CompilerInstance& compiler) {
  const IdentifierTable& names = compiler.getPreprocessor().getIdentifierTable();
  return !is_device_view(compiler) && names.find(macro) != names.end();
}

std::string compile_device_view(CompilerInstance& compiler, unsigned architecture) {
  auto invocation = std::make_shared<CompilerInvocation>(compiler.getInvocation());
  invocation->getPreprocessorOpts().addMacroDef((macro + "=" + Twine(architecture)).str());
  invocation->getCodeGenOpts().DisableLLVMPasses = true;
  invocation->getDependencyOutputOpts() = {};
  invocation->getDiagnosticOpts().IgnoreWarnings = true;  // The first parse has given nearly all of them.
  invocation->getFrontendOpts().DisableFree = false;
  CompilerInstance second(std::move(invocation));
  second.setVirtualFileSystem(&compiler.getVirtualFileSystem());
  second.createDiagnostics();

  EmitLLVMOnlyAction action;
  std::string bitcode;
  if (second.ExecuteAction(action)) {
    llvm::raw_string_ostream out(bitcode);
    llvm::WriteBitcodeToFile(*action.takeModule(), out);
  } else {
    DiagnosticsEngine& diagnostics = compiler.getDiagnostics();
    diagnostics.Report(diagnostics.getCustomDiagID(DiagnosticsEngine::Error,
                                                   "weft: the file does not compile with __CUDA_ARCH__ defined as %0"))
        << architecture;
  }
  return bitcode;
}

}  // namespace weft::frontend
