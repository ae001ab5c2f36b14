#include "compiler/frontend/ast/argument_ranges.hpp"

#include "compiler/frontend/ast/annotations.hpp"
#include "contract/kernel.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>

#include <algorithm>

namespace weft::frontend {
namespace {

using namespace clang;

/// The largest argument block that is searched. It is above the limit on a kernel's arguments, which the IR pass
/// reports.
constexpr std::uint64_t max_block_bytes = 1 << 16;

struct Member {
  QualType type;
  std::uint32_t offset;
};

class RangeFinder {
 public:
  explicit RangeFinder(const ASTContext& context) : context_(context) {}

  std::uint64_t bytes_of(QualType type) const { return context_.getTypeSizeInChars(type).getQuantity(); }

  void search(const Member& object) {
    if (!object.type->getBaseElementTypeUnsafe()->isRecordType()) return;
    const auto* const instance =
        dyn_cast_if_present<ClassTemplateSpecializationDecl>(object.type->getAsCXXRecordDecl());
    const StringRef standard = instance != nullptr && instance->isInStdNamespace() ? instance->getName() : "";
    if (standard == "span" || standard == "basic_string_view") {
      add_span(object, instance->getTemplateArgs());
    } else if (standard == "optional") {
      search_alternative(object, instance->getTemplateArgs()[0].getAsType(), 1);
    } else if (standard == "variant") {
      for (const auto [index, alternative] : llvm::enumerate(instance->getTemplateArgs()[0].pack_elements()))
        search_alternative(object, alternative.getAsType(), index);
    } else if (instance != nullptr && instance->getQualifiedNameAsString() == "weft::view") {
      add_view(object, instance->getTemplateArgs());
    } else {
      for (const Member& member : members_of(object)) search(member);
    }
  }

  std::vector<image::ArgumentRange> ranges;

 private:
  /// The elements of an array, or the bases and fields of a class. A union has none.
  SmallVector<Member> members_of(const Member& object) const {
    SmallVector<Member> members;
    const auto add = [&](QualType type, std::uint64_t offset) {
      members.push_back({type, static_cast<std::uint32_t>(object.offset + offset)});
    };
    if (const ConstantArrayType* array = context_.getAsConstantArrayType(object.type))
      for (std::uint64_t i = 0; i < array->getZExtSize(); ++i)
        add(array->getElementType(), i * bytes_of(array->getElementType()));
    const CXXRecordDecl* const record = object.type->getAsCXXRecordDecl();
    if (record == nullptr || record->isUnion()) return members;
    const ASTRecordLayout& layout = context_.getASTRecordLayout(record);
    for (const CXXBaseSpecifier& base : record->bases())
      if (!base.isVirtual())
        add(base.getType(), layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity());
    for (const FieldDecl* field : record->fields()) add(field->getType(), context_.getFieldOffset(field) / CHAR_BIT);
    return members;
  }

  /// Returns the object's scalar members in order. Standard libraries differ in their private members' names and
  /// nesting, but not in their scalars.
  SmallVector<Member> scalars_of(const Member& object) const {
    if (object.type->isScalarType()) return {object};
    SmallVector<Member> scalars;
    for (const Member& member : members_of(object)) scalars.append(scalars_of(member));
    return scalars;
  }

  void add(std::uint32_t offset, QualType element, std::uint64_t count,
           std::vector<image::ArgumentRange::Dimension> dimensions) {
    if (!element->isIncompleteType())
      ranges.push_back({offset, llvm::SaturatingMultiply(bytes_of(element), count), std::move(dimensions), guards_});
  }

  void add_span(const Member& span, const TemplateArgumentList& parameters) {
    const SmallVector<Member> scalars = scalars_of(span);
    if (scalars.size() == 1) {
      add(scalars[0].offset, parameters[0].getAsType(), parameters[1].getAsIntegral().getZExtValue(), {});
    } else if (scalars.size() == 2) {
      const std::size_t pointer = scalars[0].type->isPointerType() ? 0 : 1;
      add(scalars[pointer].offset, parameters[0].getAsType(), 1, {{.size_offset = scalars[1 - pointer].offset}});
    }
  }

  /// A view holds its pointer, its sizes and then its strides.
  void add_view(const Member& view, const TemplateArgumentList& parameters) {
    const SmallVector<Member> scalars = scalars_of(view);
    std::vector<image::ArgumentRange::Dimension> dimensions(scalars.size() / 2);
    for (std::size_t d = 0; d < dimensions.size(); ++d)
      dimensions[d] = {scalars[1 + d].offset, scalars[1 + dimensions.size() + d].offset};
    add(scalars[0].offset, parameters[0].getAsType(), 1, std::move(dimensions));
  }

  /// An optional or a variant starts with a union, and the one scalar outside that says what the union holds.
  void search_alternative(const Member& holder, QualType alternative, std::uint64_t tag) {
    const SmallVector<Member> scalars = scalars_of(holder);
    if (scalars.size() != 1 || scalars[0].offset == holder.offset) return;
    guards_.push_back({.offset = scalars[0].offset,
                       .bytes = static_cast<std::uint32_t>(bytes_of(scalars[0].type)),
                       .relation = image::Guard::Relation::equal,
                       .value = tag});
    search({alternative, holder.offset});
    guards_.pop_back();
  }

  const ASTContext& context_;
  std::vector<image::Guard> guards_;  ///< the guards of the enclosing optionals and variants
};

}  // namespace

void annotate_argument_ranges(FunctionDecl& entry) {
  ASTContext& context = entry.getASTContext();
  const QualType block = entry.getTemplateSpecializationArgs()->get(0).getAsType();
  RangeFinder finder(context);
  if (!entry.isDefined() || finder.bytes_of(block) > max_block_bytes) return;
  finder.search({block, 0});
  if (finder.ranges.empty()) return;
  std::ranges::sort(finder.ranges, {}, &image::ArgumentRange::offset);
  const std::string encoded = image::encode(
      {.name = "", .argument_bytes = max_block_bytes, .variants = {}, .ranges = std::move(finder.ranges)});
  entry.getDefinition()->getParamDecl(0)->addAttr(
      AnnotateAttr::CreateImplicit(context, ranges_annotation.str() + encoded, nullptr, 0));
}

}  // namespace weft::frontend
