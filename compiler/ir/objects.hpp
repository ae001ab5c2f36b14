// The pieces of memory that a kernel can name, and the form that a structured kernel gives an access to one.
#pragma once

#include "compiler/ir/shared_memory.hpp"

namespace weft::compiler {

enum class ObjectKind : std::uint8_t {
  variable,         ///< an alloca
  shared,           ///< one shared variable of fixed size
  dynamic_shared,   ///< sized by the launch
  subgroup_arrays,  ///< all the arrays that have an element per subgroup
  constants,        ///< all constant tables
  arguments,        ///< the argument block
  context,          ///< the `DispatchContext`
  binding,          ///< where an API has no addresses: the buffer that one pointer is in
};

/// An object is an alloca or a global. Until `gather_objects` has made them globals too, the entry's parameter and a
/// `context` builtin also count.
ObjectKind kind_of(const Value& object);

inline bool is_shared(ObjectKind kind) {
  return kind == ObjectKind::shared || kind == ObjectKind::dynamic_shared || kind == ObjectKind::subgroup_arrays;
}

inline bool is_read_only(ObjectKind kind) {
  return kind == ObjectKind::constants || kind == ObjectKind::arguments || kind == ObjectKind::context;
}

/// The module's one object of a kind that has no size of its own, other than dynamic shared memory.
GlobalVariable& object_of(Module& module, ObjectKind kind);

/// Where the pointer that selects a binding is kept.
struct BindingSource {
  ObjectKind holder;  ///< arguments or context
  std::uint32_t offset;
};

GlobalVariable& binding_for(Module& module, BindingSource source);
BindingSource source_of(const Value& binding);

/// The bytes of a variable or a fixed shared object.
std::uint64_t size_of_object(const Value& object);

/// Once accesses are resolved, every load, store and atomic has an address of one of these forms,
/// built just in front of it:
///
///   getelementptr i8, ptr <object>, i32 <offset>       ; i64 for a binding
///   inttoptr i64 <address> to ptr                      ; a buffer, where the API has addresses
struct Location {
  Value* object;  ///< null in the second form
  Value* offset;
};

/// Such an access counts as one of 16 bytes at the start of the matrix.
bool loads_matrix(const Instruction& access);

/// The operand that is the address, if the instruction accesses memory; else null.
Use* address_of(Instruction& access);
/// What it loads, stores or updates.
Type* accessed_type(const Instruction& access);
Align alignment_of(const Instruction& access);

Location location_of(const Instruction& access);
Value* create_address(IRBuilderBase& builder, Location location);

/// Gives each access its own address instruction again, after LLVM's passes have folded or shared them.
void restore_addresses(Function& function);

/// Turns constant expressions into instructions, so that no arithmetic on an address hides in an operand.
void expand_constant_expressions(Function& function);

}  // namespace weft::compiler
