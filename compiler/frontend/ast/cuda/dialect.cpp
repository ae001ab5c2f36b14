#include "compiler/frontend/ast/cuda/dialect.hpp"

#include "compiler/frontend/ast/cuda/device_view.hpp"
#include "compiler/frontend/ast/cuda/kernels.hpp"
#include "compiler/frontend/ast/cuda/launch_brackets.hpp"
#include "compiler/frontend/ast/cuda/ptx_tokens.hpp"
#include "compiler/frontend/cuda_source.hpp"

#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/FileSystem.h>

namespace weft::frontend {
namespace {

using namespace clang;

/// Returns the architecture that weft++ has named in the macro `__WEFT_CUDA__`, or 0.
unsigned architecture_of(const CompilerInstance& compiler) {
  unsigned architecture = 0;
  for (const auto& [definition, is_undefined] : compiler.getPreprocessorOpts().Macros)
    if (StringRef value = definition; value.consume_front("__WEFT_CUDA__=")) llvm::to_integer(value, architecture, 10);
  return architecture;
}

/// Refuses the headers of an installed toolkit, which would clash with Weft's in ways that name no cause.
class ToolkitHeaders final : public PPCallbacks {
 public:
  explicit ToolkitHeaders(DiagnosticsEngine& diagnostics) : diagnostics_(diagnostics) {}

  void InclusionDirective(SourceLocation place, const Token& /*keyword*/, StringRef name, bool /*is_angled*/,
                          CharSourceRange /*range*/, OptionalFileEntryRef file, StringRef /*folder*/,
                          StringRef /*relative*/, const clang::Module* /*module*/, bool /*is_imported*/,
                          SrcMgr::CharacteristicKind /*kind*/) override {
    SmallString<128> path;
    if (!file || llvm::sys::fs::real_path(file->getName(), path) || !path.ends_with(name)) return;
    const StringRef root = path.str().drop_back(name.size());
    if (!root.contains("cuda") || !llvm::sys::fs::exists(root + "crt/host_config.h")) return;
    diagnostics_.Report(place, diagnostics_.getCustomDiagID(DiagnosticsEngine::Fatal,
                                                            "weft: <%0> is a part of CUDA that Weft does not have"))
        << name;
  }

 private:
  DiagnosticsEngine& diagnostics_;
};

/// With the dialect on, Clang would generate a stub in place of each kernel's body. So the dialect is off from this
/// consumer's callback, through the code generator's, until that of `AfterCodeGeneration`.
class BeforeCodeGeneration final : public ASTConsumer {
 public:
  explicit BeforeCodeGeneration(CompilerInstance& compiler) : compiler_(compiler) {}

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* declaration : group) kernels_.collect(*declaration);
    compiler_.getLangOpts().CUDA = false;
    return true;
  }
  void HandleInlineFunctionDefinition(FunctionDecl* function) override { kernels_.collect(*function); }

  void HandleTranslationUnit(ASTContext& context) override {
    if (!context.getDiagnostics().hasErrorOccurred()) kernels_.instantiate_stubs(compiler_.getSema());
    compiler_.getLangOpts().CUDA = compiler_.getLangOpts().HIPStdPar = false;
    if (!context.getDiagnostics().hasErrorOccurred() && needs_device_view(compiler_))
      cuda_file().device_view = compile_device_view(compiler_, cuda_file().architecture);
  }

 private:
  CompilerInstance& compiler_;
  CudaKernels kernels_;
};

class AfterCodeGeneration final : public ASTConsumer {
 public:
  explicit AfterCodeGeneration(LangOptions& language) : language_(language) {}

  bool HandleTopLevelDecl(DeclGroupRef /*group*/) override {
    language_.CUDA = language_.HIPStdPar;  // That is off once the file has ended.
    return true;
  }
  /// The parser removes its handlers of CUDA's pragmas only if the dialect is on.
  void HandleTranslationUnit(ASTContext& /*context*/) override { language_.CUDA = true; }

 private:
  LangOptions& language_;
};

class ResumeDialect final : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef /*file*/) override {
    if (architecture_of(compiler) == 0) return std::make_unique<ASTConsumer>();
    return std::make_unique<AfterCodeGeneration>(compiler.getLangOpts());
  }
  bool ParseArgs(const CompilerInstance& /*compiler*/, const std::vector<std::string>& /*arguments*/) override {
    return true;
  }
  ActionType getActionType() override { return AddAfterMainAction; }
};

const FrontendPluginRegistry::Add<ResumeDialect> registration("weft-cuda", "Lets Clang go on parsing CUDA");

}  // namespace

std::unique_ptr<ASTConsumer> start_cuda_dialect(CompilerInstance& compiler) {
  const unsigned architecture = architecture_of(compiler);
  if (architecture == 0) return nullptr;
  cuda_file().architecture = architecture;
  LangOptions& language = compiler.getLangOpts();
  language.CUDA = true;
  language.HIPStdPar = true;  // Lets a kernel call any function.
  language.CUDAHostDeviceConstexpr = false;
  compiler.getPreprocessor().addPPCallbacks(std::make_unique<ToolkitHeaders>(compiler.getDiagnostics()));
  Preprocessor& tokens = compiler.getPreprocessor();
  tokens.setTokenWatcher(
      [disguise = inline_ptx_disguiser(tokens), join = LaunchBracketJoiner(tokens)](const Token& token) mutable {
        disguise(token);
        join(token);
      });
  return std::make_unique<BeforeCodeGeneration>(compiler);
}

}  // namespace weft::frontend
