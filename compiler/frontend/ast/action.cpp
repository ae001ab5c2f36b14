// What Weft does inside Clang's front end, before any IR exists. Loading the pass plugin registers it.
#include "compiler/frontend/ast/argument_ranges.hpp"
#include "compiler/frontend/ast/const_variables.hpp"
#include "compiler/frontend/ast/contraction_pragmas.hpp"
#include "compiler/frontend/ast/copy_probes.hpp"
#include "compiler/frontend/ast/cuda/device_view.hpp"
#include "compiler/frontend/ast/cuda/dialect.hpp"
#include "compiler/frontend/ast/extern_templates.hpp"
#include "compiler/frontend/ast/file_contraction.hpp"
#include "compiler/frontend/ast/kernel_code.hpp"
#include "compiler/frontend/ast/library_names.hpp"
#include "compiler/frontend/ast/system_headers.hpp"
#include "compiler/frontend/type_tests.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Frontend/MultiplexConsumer.h>

namespace weft::frontend {
namespace {

using namespace clang;

bool is_supported_host(const llvm::Triple& host) {
  if (host.isOSEmscripten()) return host.getArch() == llvm::Triple::wasm64;
  const bool has_64_bit_pointers = !host.isX32() && host.getEnvironment() != llvm::Triple::GNUILP32;
  return (host.getArch() == llvm::Triple::x86_64 || host.getArch() == llvm::Triple::aarch64) && has_64_bit_pointers &&
         (host.isOSLinux() || host.isMacOSX());
}

/// The instances of `weft::detail::entry`: one for each kernel that the file launches.
SmallVector<FunctionDecl*> kernel_entries(const ASTContext& context) {
  const auto* const entry = find_in_detail<FunctionTemplateDecl>(context, "entry");
  return entry != nullptr ? SmallVector<FunctionDecl*>(entry->specializations()) : SmallVector<FunctionDecl*>();
}

void ask_for_type_tests(CodeGenOptions& options) {
  compiler::borrowed_options() = {.type_tests = !options.WholeProgramVTables && !options.DevirtualizeSpeculatively,
                                  .type_metadata = !options.LTOUnit};
  options.WholeProgramVTables = options.LTOUnit = true;
}

class Consumer final : public ASTConsumer {
 public:
  explicit Consumer(CompilerInstance& compiler) : compiler_(compiler) {}

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* declaration : group) annotate_const_variables(*declaration);
    return true;
  }
  void HandleCXXStaticMemberVarInstantiation(VarDecl* variable) override { annotate_const_variables(*variable); }
  /// The declarations of a precompiled header have their annotations already.
  void HandleInterestingDecl(DeclGroupRef /*group*/) override {}

  /// Annotates the kernels' entries. Clang generates code for templates and inline functions only after this callback.
  void HandleTranslationUnit(ASTContext& context) override {
    if (context.getDiagnostics().hasErrorOccurred() || context.TUKind == TU_Prefix) return;
    note_file_contraction(compiler_.getSema());
    if (!context.getLangOpts().CPlusPlus) return;
    visit_kernel_code(instantiate_copy_probes(compiler_.getSema()),
                      [&](Decl& reached) { instantiate_if_extern(compiler_.getSema(), reached); });
    const SmallVector<FunctionDecl*> entries = kernel_entries(context);
    ContractionPragmas pragmas;
    SystemHeaders system_headers;
    visit_kernel_code(entries, [&](Decl& reached) {
      instantiate_if_extern(compiler_.getSema(), reached);
      if (auto* function = dyn_cast<FunctionDecl>(&reached)) pragmas.inspect(*function);
      if (auto* function = dyn_cast<FunctionDecl>(&reached)) system_headers.inspect(*function);
    });
    for (FunctionDecl* entry : entries) {
      annotate_argument_ranges(*entry);
      pragmas.annotate(*entry);
      system_headers.annotate(*entry);
    }
  }

 private:
  CompilerInstance& compiler_;
};

class Action final : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef /*file*/) override {
    const LangOptions& language = compiler.getLangOpts();
    if (language.CUDAIsDevice || language.OpenMPIsTargetDevice) return std::make_unique<ASTConsumer>();
    if (const llvm::Triple& host = compiler.getTarget().getTriple(); language.CPlusPlus && !is_supported_host(host)) {
      DiagnosticsEngine& diagnostics = compiler.getDiagnostics();
      diagnostics.Report(diagnostics.getCustomDiagID(
          DiagnosticsEngine::Fatal,
          "weft: %0 is not a supported host; Weft builds programs for 64-bit Linux and macOS, on x86-64 and AArch64, "
          "and for web pages with --weft-web"))
          << host.str();
    }
    if (!is_device_view(compiler)) ask_for_type_tests(compiler.getCodeGenOpts());
    std::vector<std::unique_ptr<ASTConsumer>> consumers;
    if (std::unique_ptr<ASTConsumer> dialect = start_cuda_dialect(compiler)) consumers.push_back(std::move(dialect));
    consumers.push_back(std::make_unique<Consumer>(compiler));
    return std::make_unique<MultiplexConsumer>(std::move(consumers));
  }

  bool ParseArgs(const CompilerInstance& /*compiler*/, const std::vector<std::string>& /*arguments*/) override {
    return true;
  }

  ActionType getActionType() override { return AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<Action> registration("weft", "Prepares a file's kernels for Weft's pass");

}  // namespace
}  // namespace weft::frontend
