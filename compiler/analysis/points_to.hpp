// Which objects each pointer may point into. Every pass that asks where an address came from asks this.
#pragma once

#include "compiler/ir/heap_functions.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/ir/profile.hpp"
#include "contract/kernel.hpp"

#include <weft/contract/operands.hpp>

#include <llvm/ADT/SparseBitVector.h>
#include <llvm/IR/ValueMap.h>

namespace weft::compiler {

/// A flow-insensitive, field-insensitive may-point-to analysis over values and the contents of memory. It follows
/// addresses through integers too. It may report an extra object, but never misses one.
///
/// A pointer that comes out of a buffer is a *stored pointer*, and points into a buffer or the heap. The heap is
/// one object, whose contents are tracked: a kernel may keep any pointer there while it runs. The part of it that holds
/// the stacks of recursive calls is another object, to which no stored pointer leads.
class PointsTo {
 public:
  /// Analyses a kernel's entry whose resources are not known yet. Any eight bytes of the arguments may then be a
  /// buffer's address, and any data from a buffer may be part of a stored pointer.
  explicit PointsTo(Function& entry);

  /// Analyses a function after `gather_objects`. Only the `resources` are addresses, and data from a buffer is an
  /// address only if it is used as one. With `Pointers::bindings`, each resource's buffer is an object of its own.
  PointsTo(Function& function, ArrayRef<image::Resource> resources, Pointers pointers);

  /// Returns the objects that `pointer` may point into. A final null stands for any buffer, or the heap. The pointer
  /// may have been created after the analysis ran, if it is an offset from an analysed one.
  SmallVector<Value*, 2> objects(Value* pointer) const;

  /// Returns the address space of the pointer's objects. It is generic if they differ, or if the pointer may be a
  /// stored pointer.
  space space_of(Value* pointer) const;

  /// Returns the virtual address of an object that has no real one. Each object gets a separate range.
  std::uint64_t address_of(Value& object) const;

  /// Whether the value may have been loaded from a buffer. An address does not inherit this from its indices.
  bool may_be_stored(Value* value) const { return known(value).test(stored_); }
  /// Whether a pointer may be stored, or is made from numbers alone, so that no argument names its buffer.
  bool may_reach_any_buffer(Value* pointer) const { return find(pointer).test(stored_); }

  bool has_heap() const { return has_heap_; }
  /// Whether the value may point into the part of the heap that holds threads' stacks.
  bool may_be_on_stack(Value* value) const { return has_heap_ && known(value).test(stack_); }

  /// Offsets in the argument block: `base` plus any multiple of `stride`, which is 0 if there is just one.
  struct Offsets {
    std::int64_t base = 0, stride = 0;
    bool includes(std::int64_t offset) const { return stride == 0 ? offset == base : (offset - base) % stride == 0; }
  };
  /// Every address in the entry's argument block, or in a thread's copy of it.
  MapVector<Value*, Offsets> argument_addresses() const;

 private:
  using Set = SparseBitVector<>;

  void add_buffers();
  unsigned add_heap_object(std::optional<std::uint32_t> slot);
  unsigned number(Value* object);
  unsigned buffer(ObjectKind holder, std::uint32_t offset);
  Set of(Value* value);
  Set known(Value* value) const;
  Set find(Value* pointer) const;
  Set read(Value* address, std::optional<std::uint64_t> bytes, bool may_be_pointer);
  void write(Value* address, const Set& pointees);
  Set transfer_heap_call(CallInst& call, const HeapFunction& callee);
  Set transfer_library_call(CallInst& call);
  Set transfer(Instruction& instruction);
  void solve();

  Function& function_;
  std::optional<ArrayRef<image::Resource>> resources_;
  bool has_bindings_ = false, has_heap_ = false;
  HeapUse heap_use_;
  std::optional<std::uint32_t> heap_slot_, stack_slot_;  ///< in the argument block, once heap calls have been lowered
  SmallVector<Value*> objects_;
  DenseMap<Value*, unsigned> numbers_;
  unsigned stored_ = 0, any_buffer_ = 0;  ///< indices in `objects_`, where both are null
  unsigned heap_ = 0, stack_ = 0;         ///< indices in `objects_`, where each is null or a binding
  ValueMap<Value*, Set> sets_;
  DenseMap<unsigned, Set> contents_;
  /// The values that hold an address even if no integer from a buffer is one. Set after the first `solve`.
  std::optional<DenseSet<Value*>> certain_;
  bool changed_ = false;
};

}  // namespace weft::compiler
