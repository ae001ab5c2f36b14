#include "compiler/frontend/ast/cuda/qualifiers.hpp"

#include "compiler/frontend/cuda_source.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>

namespace weft::frontend {
namespace {

using namespace clang;

class Qualifier final : public ParsedAttrInfo {
 public:
  Qualifier() {
    static constexpr Spelling spellings[] = {{ParsedAttr::AS_GNU, "weft_device"},
                                             {ParsedAttr::AS_GNU, "weft_constant"},
                                             {ParsedAttr::AS_GNU, "weft_shared"},
                                             {ParsedAttr::AS_GNU, "weft_managed"}};
    Spellings = spellings;
  }

  AttrHandling handleDeclAttribute(Sema& /*sema*/, Decl* declaration, const ParsedAttr& attribute) const override {
    if (auto* variable = dyn_cast<VarDecl>(declaration); variable != nullptr && !isa<ParmVarDecl>(variable))
      place_in_space(*variable, attribute.getAttrName()->getName().split('_').second);
    return AttributeApplied;
  }
};

const ParsedAttrInfoRegistry::Add<Qualifier> registration("weft-cuda-qualifiers", "CUDA's memory spaces");

}  // namespace

void place_in_space(VarDecl& variable, StringRef space) {
  ASTContext& context = variable.getASTContext();
  if (space == "shared" && variable.hasLocalStorage()) variable.setStorageClass(SC_Static);
  const bool is_constant = variable.isConstexpr() || variable.getType().isConstant(context);
  // `__device__` may stand beside any of the others, which then decides.
  if (variable.hasLocalStorage() || (is_constant && space != "shared") ||
      (space == "device" && variable.hasAttr<SectionAttr>()))
    return;
  const std::string section = (cuda_section_prefix + space).str();
  // Clang notes no section for a template's variable, and makes a variable constant if its section is unknown.
  context.SectionInfos[section].SectionFlags = ASTContext::PSF_Read | ASTContext::PSF_Write;
  variable.dropAttr<SectionAttr>();
  variable.addAttr(
      SectionAttr::CreateImplicit(context, section, variable.getLocation(), SectionAttr::Declspec_allocate));
}

}  // namespace weft::frontend
