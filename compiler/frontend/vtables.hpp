// Reads the host's vtables and type information, as the Itanium C++ ABI lays them out.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// A place in a vtable to which objects point. A class has one for each base that does not share another's.
struct AddressPoint {
  GlobalVariable* vtable;
  std::uint64_t offset;
  std::uint64_t begin, end;  ///< the offsets of the entries that belong to it

  /// Returns the entry at a distance in bytes from the address point, or null if there is none.
  Constant* entry(std::int64_t distance) const;

  /// Whether Clang's `!type` metadata gives the place at `distance` this type identifier.
  bool has_type(const Metadata* identifier, std::int64_t distance = 0) const;

  /// Whether the object may be of the class that the type identifier of a pointer to a member names.
  bool may_have_class_of(const Metadata* member_identifier) const;
};

bool is_vtable(const GlobalValue& value);

/// Returns nothing for a vtable whose contents are in another file.
SmallVector<AddressPoint, 2> address_points(GlobalVariable& vtable);

/// Whether two vtables are of classes that have a polymorphic class in common.
bool share_a_base(const GlobalVariable& first, const GlobalVariable& second);

/// What a `dynamic_cast` does to a pointer.
struct CastResult {
  bool succeeds = false;
  std::int64_t adjustment = 0;
};

/// Works out a `dynamic_cast` between two classes, given by their type information, for an object that points to
/// `point`. Returns nothing if that object is not a `source`, or if a base's type information is in another file.
std::optional<CastResult> evaluate_dynamic_cast(const AddressPoint& point, const Value* source, const Value* target);

/// Whether a symbol is of a function, vtable or type in the standard library's namespaces.
bool is_of_standard_library(StringRef symbol);

}  // namespace weft::compiler
