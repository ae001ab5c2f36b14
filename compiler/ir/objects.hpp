// The memory objects that a kernel can name, and the form of an access to one at the structured stage.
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
  context,          ///< the `LaunchContext`
  binding,          ///< the buffer that one pointer is in, on an API without addresses
};

/// Classifies an alloca or a global. Before `gather_objects` turns them into globals, the entry's parameter and a
/// `context` builtin are objects too.
ObjectKind kind_of(const Value& object);

inline bool is_shared(ObjectKind kind) {
  return kind == ObjectKind::shared || kind == ObjectKind::dynamic_shared || kind == ObjectKind::subgroup_arrays;
}

inline bool is_read_only(ObjectKind kind) {
  return kind == ObjectKind::constants || kind == ObjectKind::arguments || kind == ObjectKind::context;
}

/// Returns the module's single object of a kind that has no fixed size, such as `arguments`. Dynamic shared memory has
/// its own function, `dynamic_shared`.
GlobalVariable& object_of(Module& module, ObjectKind kind);

/// Where the pointer that selects a binding is kept.
struct BindingSource {
  ObjectKind holder;  ///< arguments or context
  std::uint32_t offset;
};

GlobalVariable& binding_for(Module& module, BindingSource source);
BindingSource source_of(const Value& binding);

/// Notes that some access goes to this binding for any address in its virtual range, which other buffers may share.
void choose_by_range(Value& binding);
bool is_chosen_by_range(const Value& binding);

/// The bytes of a variable or a fixed shared object.
std::uint64_t size_of_object(const Value& object);

/// Once accesses are resolved, every load, store and atomic has an address of one of these forms,
/// built just in front of it:
///
///   getelementptr i8, ptr <object>, i32 <offset>       ; i64 for a binding
///   inttoptr i64 <address> to ptr                      ; a buffer, where the API has addresses
struct Location {
  Value* object;  ///< null for an `inttoptr`, whose address is then `offset`
  Value* offset;
};

/// Whether `access` is a `load_matrix` builtin, which counts as a 16-byte access at the start of the matrix.
bool loads_matrix(const Instruction& access);

/// The operand that is the address, if the instruction accesses memory; else null.
Use* address_of(Instruction& access);
/// Returns the type that `access` loads, stores or updates.
Type* accessed_type(const Instruction& access);
Align alignment_of(const Instruction& access);

Location location_of(const Instruction& access);
Value* create_address(IRBuilderBase& builder, Location location);

/// Gives each access its own address instruction again, after LLVM's passes have folded or shared them.
void restore_addresses(Function& function);

/// Turns constant expressions into instructions, so that no arithmetic on an address hides in an operand.
void expand_constant_expressions(Function& function);

}  // namespace weft::compiler
