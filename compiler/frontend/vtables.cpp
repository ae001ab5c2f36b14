#include "compiler/frontend/vtables.hpp"

#include <llvm/Analysis/ConstantFolding.h>

namespace weft::compiler {
namespace {

constexpr std::int64_t offset_to_top_entry = -16, type_entry = -8;

std::uint64_t offset_of_type(const MDNode& type) {
  return mdconst::extract<ConstantInt>(type.getOperand(0))->getZExtValue();
}

SmallVector<MDNode*> types_of(const GlobalVariable& vtable) {
  SmallVector<MDNode*> types;
  vtable.getMetadata(LLVMContext::MD_type, types);
  return types;
}

/// Offsets are stored as pointers.
std::optional<std::int64_t> as_offset(const Constant* entry) {
  if (entry == nullptr) return std::nullopt;
  if (entry->isNullValue()) return 0;
  if (Operator::getOpcode(entry) != Instruction::IntToPtr) return std::nullopt;
  return cast<ConstantInt>(entry->getOperand(0))->getSExtValue();
}

struct Subobject {
  const Value* type;
  std::int64_t offset;
  bool is_public;  ///< from the object at which the search began
};

/// The subobjects of one complete object.
class Hierarchy {
 public:
  explicit Hierarchy(GlobalVariable& vtable) : points_(address_points(vtable)) {}

  /// Lists a subobject and all its bases. One that several paths lead to is listed for each.
  std::vector<Subobject> bases_of(const Value* type, std::int64_t offset) {
    std::vector<Subobject> found{{type, offset, true}};
    for (std::size_t next = 0; next < found.size(); ++next) add_direct_bases(found[next], found);
    return found;
  }

  bool is_complete = true;
  bool has_hidden_standard_bases = false;

 private:
  void add_direct_bases(Subobject derived, std::vector<Subobject>& found) {
    const auto* const type = dyn_cast<GlobalVariable>(derived.type);
    if (type == nullptr || !type->hasInitializer()) {
      if (is_of_standard_library(derived.type->getName())) {
        has_hidden_standard_bases = true;
      } else {
        is_complete = false;
      }
      return;
    }
    // After a vtable pointer and a name come nothing, one base, or two counts and then bases with their flags.
    const Constant& fields = *type->getInitializer();
    if (fields.getNumOperands() == 3) found.push_back({fields.getOperand(2), derived.offset, derived.is_public});
    for (unsigned field = 4; field + 1 < fields.getNumOperands(); field += 2) {
      const std::int64_t flags = cast<ConstantInt>(fields.getOperand(field + 1))->getSExtValue();
      const bool is_virtual = (flags & 1) != 0, is_public = (flags & 2) != 0;
      const std::optional<std::int64_t> offset = is_virtual ? virtual_base_offset(derived, flags >> 8) : flags >> 8;
      is_complete &= offset.has_value();
      if (offset) found.push_back({fields.getOperand(field), derived.offset + *offset, derived.is_public && is_public});
    }
  }

  std::optional<std::int64_t> virtual_base_offset(const Subobject& derived, std::int64_t entry) const {
    for (const AddressPoint& point : points_)
      if (as_offset(point.entry(offset_to_top_entry)) == -derived.offset) return as_offset(point.entry(entry));
    return std::nullopt;
  }

  SmallVector<AddressPoint, 2> points_;
};

bool has_subobject(ArrayRef<Subobject> objects, const Value* type, std::int64_t offset, bool must_be_public) {
  return any_of(objects, [&](const Subobject& each) {
    return each.type == type && each.offset == offset && (each.is_public || !must_be_public);
  });
}

}  // namespace

Constant* AddressPoint::entry(std::int64_t distance) const {
  const std::uint64_t place = offset + distance;
  if (place < begin || place >= end || distance % 8 != 0) return nullptr;
  return ConstantFoldLoadFromConst(vtable->getInitializer(), vtable->getType(), APInt(64, place),
                                   vtable->getDataLayout());
}

bool AddressPoint::has_type(const Metadata* identifier, std::int64_t distance) const {
  return any_of(types_of(*vtable), [&](const MDNode* type) {
    return type->getOperand(1) == identifier && offset_of_type(*type) == offset + distance;
  });
}

bool AddressPoint::may_have_class_of(const Metadata* member_identifier) const {
  // The identifier of a type is its mangled name, unless the type has internal linkage.
  const auto* const member = dyn_cast<MDString>(member_identifier);
  return any_of(types_of(*vtable), [&](const MDNode* type) {
    if (offset_of_type(*type) != offset) return false;
    const auto* const own = dyn_cast<MDString>(type->getOperand(1));
    if (member == nullptr) return own == nullptr;
    return own != nullptr && member->getString()
                                 .drop_front(std::strlen("_ZTSM"))
                                 .starts_with(own->getString().drop_front(std::strlen("_ZTS")));
  });
}

bool is_vtable(const GlobalValue& value) {
  return isa<GlobalVariable>(value) && (value.getName().starts_with("_ZTV") || value.getName().starts_with("_ZTC"));
}

SmallVector<AddressPoint, 2> address_points(GlobalVariable& vtable) {
  SmallVector<AddressPoint, 2> points;
  const auto* const parts = dyn_cast<StructType>(vtable.getValueType());
  if (parts == nullptr || !vtable.hasInitializer()) return points;
  const SmallVector<MDNode*> types = types_of(vtable);
  std::uint64_t begin = 0;
  for (Type* part : parts->elements()) {
    const std::uint64_t end = begin + vtable.getDataLayout().getTypeAllocSize(part);
    // The functions' entries have types too, but none comes before the address point.
    std::uint64_t first = UINT64_MAX;
    for (const MDNode* type : types)
      if (const std::uint64_t place = offset_of_type(*type); place > begin && place <= end)
        first = std::min(first, place);
    if (first != UINT64_MAX) points.push_back({&vtable, first, begin, end});
    begin = end;
  }
  return points;
}

bool share_a_base(const GlobalVariable& first, const GlobalVariable& second) {
  const SmallVector<MDNode*> others = types_of(second);
  return any_of(types_of(first), [&](const MDNode* type) {
    return any_of(others, [&](const MDNode* other) { return other->getOperand(1) == type->getOperand(1); });
  });
}

std::optional<CastResult> evaluate_dynamic_cast(const AddressPoint& point, const Value* source, const Value* target) {
  const Constant* const complete_type = point.entry(type_entry);
  const std::optional<std::int64_t> to_top = as_offset(point.entry(offset_to_top_entry));
  if (!isa_and_present<GlobalVariable>(complete_type) || !to_top) return std::nullopt;
  const std::int64_t from = -*to_top;
  Hierarchy hierarchy(*point.vtable);
  const std::vector<Subobject> objects = hierarchy.bases_of(complete_type, 0);
  if (!hierarchy.is_complete || !has_subobject(objects, source, from, false) ||
      (hierarchy.has_hidden_standard_bases && is_of_standard_library(target->getName())))
    return std::nullopt;

  std::set<std::int64_t> targets, derived;
  for (const Subobject& object : objects) {
    if (object.type != target) continue;
    targets.insert(object.offset);
    if (has_subobject(hierarchy.bases_of(target, object.offset), source, from, false)) derived.insert(object.offset);
  }
  if (derived.size() == 1 && has_subobject(hierarchy.bases_of(target, *derived.begin()), source, from, true))
    return CastResult{true, *derived.begin() - from};
  if (targets.size() == 1 && has_subobject(objects, source, from, true) &&
      has_subobject(objects, target, *targets.begin(), true))
    return CastResult{true, *targets.begin() - from};
  return CastResult{};
}

bool is_of_standard_library(StringRef symbol) {
  if (!symbol.consume_front("_Z")) return false;
  for (const StringRef table : {"TV", "TC", "TI"}) symbol.consume_front(table);
  symbol = symbol.ltrim("ZNKVRO");
  return symbol.starts_with("S") || symbol.starts_with("9__gnu_cxx") || symbol.starts_with("10__cxxabiv1");
}

}  // namespace weft::compiler
