#include "compiler/frontend/ast/copy_probes.hpp"

#include "compiler/frontend/ast/annotations.hpp"
#include "compiler/frontend/ast/library_names.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/SaveAndRestore.h>

namespace weft::frontend {
namespace {

using namespace clang;

class Prober {
 public:
  explicit Prober(Sema& sema) : sema_(sema), context_(sema.getASTContext()) {}

  void prove(QualType type) {
    listed_ = type;
    visit_object(type);
  }

  llvm::SetVector<FunctionDecl*> probes;

 private:
  FunctionDecl& declare(StringRef name, QualType type) {
    return *sema_.InstantiateFunctionDeclaration(find_in_detail<FunctionTemplateDecl>(context_, name),
                                                 TemplateArgumentList::CreateCopy(context_, TemplateArgument(type)),
                                                 type->getAsCXXRecordDecl()->getLocation());
  }

  void define(FunctionDecl& function) { sema_.InstantiateFunctionDefinition(function.getLocation(), &function, true); }

  bool is_declared_copyable(QualType type) {
    FunctionDecl& question = declare("is_declared_copyable", type);
    define(question);
    const auto* const answer = cast<ReturnStmt>(cast<CompoundStmt>(question.getBody())->body_front());
    bool value = false;
    return answer->getRetValue()->EvaluateAsBooleanCondition(value, context_) && value;
  }

  void visit_object(QualType declared) {
    const QualType type = context_.getBaseElementType(declared).getCanonicalType().getUnqualifiedType();
    if (type->getAsCXXRecordDecl() != nullptr) visit_part(type, type);
  }

  /// `part` is `object` or one of its bases. A base may be abstract, so a probe always takes the whole object.
  void visit_part(QualType part, QualType object) {
    CXXRecordDecl& record = *part->getAsCXXRecordDecl()->getDefinition();
    if (record.hasTrivialCopyConstructor() && record.hasTrivialDestructor()) return;
    if (!seen_.insert({&record, object.getTypePtr()}).second || is_declared_copyable(part)) return;
    // These copy whichever value they hold, in ways that are too indirect for a proof.
    if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&record);
        instance != nullptr && record.isInStdNamespace()) {
      const TemplateArgumentList& held = instance->getTemplateArgs();
      if (record.getName() == "optional") return visit_object(held[0].getAsType());
      if (record.getName() == "variant") {
        for (const TemplateArgument& alternative : held[0].pack_elements()) visit_object(alternative.getAsType());
        return;
      }
    }
    const CXXMethodDecl* const constructor = sema_.LookupCopyingConstructor(&record, Qualifiers::Const);
    const CXXMethodDecl* const destructor = sema_.LookupDestructor(&record);
    for (const CXXMethodDecl* written : {constructor, destructor}) {
      if (written == nullptr || !written->isUserProvided()) continue;
      add_probe("destroy_probe", "destructor", object, *written);
      add_probe("copy_probe", "copy constructor", object, *written);
      return;
    }
    for (const CXXBaseSpecifier& base : record.bases())
      visit_part(base.getType().getCanonicalType().getUnqualifiedType(), object);
    for (const FieldDecl* member : record.fields()) visit_object(member->getType());
  }

  /// Returns the best place in the user's code for an error: the lambda, the buffer, or the type's own function.
  SourceLocation place_for(const CXXMethodDecl& written) const {
    const CXXRecordDecl& listed = *listed_->getAsCXXRecordDecl();
    if (listed.isLambda()) return listed.getLocation();
    const SourceManager& sources = context_.getSourceManager();
    if (auto* buffers = find_in<ClassTemplateDecl>(weft_namespace(context_), "buffer"))
      for (const ClassTemplateSpecializationDecl* buffer : buffers->specializations())
        if (const SourceLocation use = buffer->getPointOfInstantiation();
            use.isValid() && !sources.isInSystemHeader(use) &&
            context_.hasSameType(buffer->getTemplateArgs()[0].getAsType(), listed_))
          return use;
    return sources.isInSystemHeader(written.getLocation()) ? listed.getLocation() : written.getLocation();
  }

  void add_probe(StringRef name, StringRef member, QualType object, const CXXMethodDecl& written) {
    FunctionDecl& probe = declare(name, object);
    if (!probes.insert(&probe)) return;
    const auto quoted = [&](QualType type) { return "'" + type.getAsString(context_.getPrintingPolicy()) + "'"; };
    const std::string subject = listed_->getAsCXXRecordDecl()->isLambda() ? "this lambda's captures" : quoted(listed_);
    const PresumedLoc place = context_.getSourceManager().getPresumedLoc(place_for(written));
    const std::string text =
        llvm::formatv("{0}{1}\n{2}\n{3} cannot be copied to a device as bytes, because the {4} of {5}",
                      probe_annotation, place.isValid() ? place.getFilename() : "",
                      place.isValid() ? place.getLine() : 0, subject, member, quoted(object));
    probe.getParamDecl(0)->addAttr(AnnotateAttr::CreateImplicit(context_, text, nullptr, 0));
    probe.addAttr(UsedAttr::CreateImplicit(context_));
    define(probe);
  }

  Sema& sema_;
  ASTContext& context_;
  QualType listed_;  ///< the type that is being taken apart
  llvm::DenseSet<std::pair<const CXXRecordDecl*, const Type*>> seen_;
};

}  // namespace

SmallVector<FunctionDecl*> instantiate_copy_probes(Sema& sema) {
  const auto* const list = find_in_detail<VarTemplateDecl>(sema.getASTContext(), "awaits_copy_proof");
  if (list == nullptr) return {};
  // Sema has left the file's scope, which it needs to declare a built-in function on first use.
  const llvm::SaveAndRestore scope(sema.TUScope, sema.getCurScope());
  Prober prober(sema);
  for (const VarTemplateSpecializationDecl* listed : llvm::to_vector(list->specializations()))
    if (const QualType type = listed->getTemplateArgs()[0].getAsType();
        !type->isDependentType() && type->isRecordType())
      prober.prove(type);
  return {prober.probes.begin(), prober.probes.end()};
}

}  // namespace weft::frontend
