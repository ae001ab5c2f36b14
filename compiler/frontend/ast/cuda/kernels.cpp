#include "compiler/frontend/ast/cuda/kernels.hpp"

#include "compiler/frontend/ast/cuda/qualifiers.hpp"
#include "compiler/frontend/ast/library_names.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <llvm/Support/SaveAndRestore.h>

namespace weft::frontend {
namespace {

using namespace clang;

TemplateArgument bound_of(const Expr* written, const ASTContext& context) {
  const std::uint64_t value = written != nullptr ? written->EvaluateKnownConstInt(context).getZExtValue() : 0;
  return {context, context.MakeIntValue(value, context.UnsignedIntTy), context.UnsignedIntTy};
}

}  // namespace

void CudaKernels::collect(Decl& declaration) {
  if (auto* function = dyn_cast<FunctionDecl>(&declaration)) {
    if (!function->hasAttr<CUDAGlobalAttr>() || !function->doesThisDeclarationHaveABody() || function->isTemplated())
      return;
    kernels_.insert(function);
    for (Decl* local : function->decls())
      if (auto* variable = dyn_cast<VarDecl>(local); variable != nullptr && variable->isStaticLocal())
        place_in_space(*variable, "device");
  } else if (isa<NamespaceDecl, LinkageSpecDecl>(declaration)) {
    for (Decl* inner : cast<DeclContext>(declaration).decls()) collect(*inner);
  }
}

void CudaKernels::instantiate_stubs(Sema& sema) {
  ASTContext& context = sema.getASTContext();
  auto* const adopt = find_in<FunctionTemplateDecl>(find_in_detail<NamespaceDecl>(context, "cuda"), "adopt_kernel");
  if (adopt == nullptr) return;
  // Sema has left the file's scope, which it needs to declare a built-in function on first use.
  const llvm::SaveAndRestore scope(sema.TUScope, sema.getCurScope());
  for (FunctionDecl* kernel : llvm::to_vector(kernels_)) {
    if (!kernel->isUsed() && !context.DeclMustBeEmitted(kernel)) continue;
    const auto* const bounds = kernel->getAttr<CUDALaunchBoundsAttr>();
    const TemplateArgument arguments[] = {{kernel, context.getCanonicalType(context.getPointerType(kernel->getType()))},
                                          bound_of(bounds != nullptr ? bounds->getMaxThreads() : nullptr, context),
                                          bound_of(bounds != nullptr ? bounds->getMinBlocks() : nullptr, context)};
    if (FunctionDecl* const adopter = sema.InstantiateFunctionDeclaration(
            adopt, TemplateArgumentList::CreateCopy(context, arguments), kernel->getLocation()))
      sema.InstantiateFunctionDefinition(kernel->getLocation(), adopter, true);
  }
}

}  // namespace weft::frontend
