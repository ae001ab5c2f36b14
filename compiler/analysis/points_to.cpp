#include "compiler/analysis/points_to.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/implicit_arguments.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/textures.hpp"
#include "contract/dispatch.hpp"
#include "contract/report.hpp"

#include <llvm/ADT/PostOrderIterator.h>

#include <numeric>

namespace weft::compiler {

namespace {

bool is_object(const Value& value) {
  return isa<AllocaInst, GlobalVariable>(value) || (isa<Argument>(value) && value.getType()->isPointerTy()) ||
         builtin_of(value) == Builtin::context;
}

space space_of_object(const Value* object) {
  if (object == nullptr) return space::global;
  switch (const ObjectKind kind = kind_of(*object)) {
    case ObjectKind::variable:
    case ObjectKind::arguments: return space::private_;
    case ObjectKind::constants: return space::constant;
    case ObjectKind::binding: return space::global;
    default: return is_shared(kind) ? space::shared : space::generic;
  }
}

/// Whether the instruction is inline assembly whose result could be an address, which may then point anywhere.
bool is_opaque_address(const Instruction& instruction) {
  const auto* const call = dyn_cast<CallInst>(&instruction);
  return call != nullptr && call->isInlineAsm() && (call->getType()->isPointerTy() || call->getType()->isIntegerTy(64));
}

}  // namespace

PointsTo::PointsTo(Function& entry) : function_(entry) {
  add_buffers();
  solve();
}

PointsTo::PointsTo(Function& function, ArrayRef<image::Resource> resources, Pointers pointers)
    : function_(function), resources_(resources), has_bindings_(pointers == Pointers::bindings) {
  // The constants are numbered first, so that their address is `first_object_address`.
  number(&object_of(*function.getParent(), ObjectKind::constants));
  contents_[0].set(0);
  add_buffers();

  // A 64-bit integer from a buffer may be an address, unless it is added to a known address. So the first solution
  // finds the known addresses, and the second adds the integers.
  solve();
  certain_.emplace();
  for (const auto& [value, set] : sets_)
    if (!set.empty()) certain_->insert(value);
  solve();
}

void PointsTo::add_buffers() {
  any_buffer_ = objects_.size();
  stored_ = any_buffer_ + 1;
  objects_.append(2, nullptr);

  const auto info = load_facts<KernelInfo>(*function_.getParent());
  if (const ImplicitArgument* heap = find_implicit_argument(info, ImplicitKind::heap)) heap_slot_ = heap->offset;
  has_heap_ = heap_slot_ || any_of(instructions(function_),
                                   [](const Instruction& each) { return heap_function_of(each).has_value(); });
  heap_use_ = load_facts<HeapUse>(*function_.getParent());
  if (!has_heap_) return;
  if (const ImplicitArgument* stack = find_implicit_argument(info, ImplicitKind::stack_heap))
    stack_slot_ = stack->offset;
  heap_ = add_heap_object(heap_slot_);
  stack_ = add_heap_object(stack_slot_);
}

unsigned PointsTo::add_heap_object(std::optional<std::uint32_t> slot) {
  if (has_bindings_ && slot) return number(&binding_for(*function_.getParent(), {ObjectKind::arguments, *slot}));
  objects_.push_back(nullptr);
  return objects_.size() - 1;
}

SmallVector<Value*, 2> PointsTo::objects(Value* pointer) const {
  SmallVector<Value*, 2> found;
  Set set = find(pointer);
  if (heap_use_.confines_stored_pointers && set.test(stored_)) {
    set.reset(stored_);
    if (has_heap_) set.set(heap_);
  }
  for (const unsigned index : set)
    if (objects_[index] != nullptr) found.push_back(objects_[index]);
  if (found.size() != set.count()) found.push_back(nullptr);
  return found;
}

space PointsTo::space_of(Value* pointer) const {
  const auto spaces = map_to_vector(objects(pointer), space_of_object);
  return !spaces.empty() && all_equal(spaces) && !may_reach_any_buffer(pointer) ? spaces.front() : space::generic;
}

MapVector<Value*, PointsTo::Offsets> PointsTo::argument_addresses() const {
  MapVector<Value*, Offsets> addresses;
  SmallVector<Value*> pending;
  const auto reach = [&](Value* address, Offsets offsets) {
    const auto [known, is_new] = addresses.insert({address, offsets});
    const std::int64_t stride =
        std::gcd(std::gcd(known->second.stride, offsets.stride), known->second.base - offsets.base);
    if (std::exchange(known->second.stride, stride) != stride || is_new) pending.push_back(address);
  };

  const DataLayout& data = function_.getDataLayout();
  reach(function_.getArg(0), {});
  while (!pending.empty()) {
    Value* const address = pending.pop_back_val();
    for (User* user : address->users()) {
      Offsets offsets = addresses.lookup(address);
      if (auto* step = dyn_cast<GEPOperator>(user)) {
        SmallMapVector<Value*, APInt, 4> indices;
        APInt constant(64, 0);
        if (!step->collectOffset(data, 64, indices, constant)) continue;
        offsets.base += constant.getSExtValue();
        for (const auto& [index, scale] : indices) {
          const unsigned zeros = std::min(computeKnownBits(index, data).countMinTrailingZeros(), 16U);
          offsets.stride = std::gcd(offsets.stride, scale.getSExtValue() << zeros);
        }
        reach(user, offsets);
      } else if (isa<PHINode, SelectInst>(user)) {
        reach(user, offsets);
      } else if (auto* copy = dyn_cast<MemTransferInst>(user); copy != nullptr && copy->getRawSource() == address) {
        std::int64_t shift = 0;
        Value* const variable = GetPointerBaseWithConstantOffset(copy->getRawDest(), shift, data);
        if (isa<AllocaInst>(variable)) reach(variable, {offsets.base - shift, offsets.stride});
      }
    }
  }
  return addresses;
}

std::uint64_t PointsTo::address_of(Value& object) const {
  return image::first_object_address + (std::uint64_t{numbers_.at(&object)} << image::virtual_range_bits);
}

unsigned PointsTo::number(Value* object) {
  const auto [entry, is_new] = numbers_.try_emplace(object, objects_.size());
  const unsigned index = entry->second;
  if (!is_new) return index;
  objects_.push_back(object);
  if (auto* table = dyn_cast<GlobalVariable>(object); table != nullptr && table->hasInitializer()) {
    const Set pointees = of(table->getInitializer());
    contents_[index] |= pointees;
  }
  return index;
}

unsigned PointsTo::buffer(ObjectKind holder, std::uint32_t offset) {
  if (holder == ObjectKind::arguments && offset == heap_slot_) return heap_;
  if (holder == ObjectKind::arguments && offset == stack_slot_) return stack_;
  return has_bindings_ ? number(&binding_for(*function_.getParent(), {holder, offset})) : any_buffer_;
}

PointsTo::Set PointsTo::of(Value* value) {
  Set set = sets_.lookup(value);
  if (is_object(*value)) {
    set.set(number(value));
  } else if (isa<ConstantExpr, ConstantAggregate>(value)) {
    for (Value* part : cast<Constant>(value)->operand_values()) set |= of(part);
  }
  return set;
}

PointsTo::Set PointsTo::known(Value* value) const {
  while (!sets_.count(value) && isa<GEPOperator, ConstantExpr>(value)) value = cast<User>(value)->getOperand(0);
  Set set = sets_.lookup(value);
  if (const auto object = numbers_.find(value); object != numbers_.end()) set.set(object->second);
  return set;
}

PointsTo::Set PointsTo::find(Value* pointer) const {
  Set set = known(pointer);
  // An address made from numbers alone can only be a buffer's.
  if (set.empty() && !isa<Constant>(getUnderlyingObject(pointer, 0))) set.set(stored_);
  return set;
}

PointsTo::Set PointsTo::read(Value* address, std::optional<std::uint64_t> bytes, bool may_be_pointer) {
  std::int64_t offset = 0;
  const Value* const base = GetPointerBaseWithConstantOffset(address, offset, function_.getDataLayout());
  const bool is_exact = (isa<GlobalVariable, Argument>(base) || builtin_of(*base) == Builtin::context) && bytes;
  const auto overlaps = [&](std::int64_t slot) {
    return !is_exact || (slot < offset + static_cast<std::int64_t>(*bytes) && offset < slot + 8);
  };
  Set pointees;
  for (const unsigned index : of(address)) {
    const ObjectKind kind = objects_[index] == nullptr ? ObjectKind::binding : kind_of(*objects_[index]);
    if (has_heap_ && (index == heap_ || index == stored_)) pointees |= contents_.lookup(heap_);
    if (has_heap_ && index == stack_) pointees |= contents_.lookup(stack_);
    if (has_heap_ && (index == heap_ || index == stack_)) continue;
    if (kind == ObjectKind::binding) {
      if (may_be_pointer || !resources_) pointees.set(stored_);
    } else if (!resources_ && (kind == ObjectKind::arguments || kind == ObjectKind::context)) {
      if (bytes.value_or(8) < 8) continue;
      const bool may_be_heap = kind == ObjectKind::arguments && heap_slot_ && overlaps(*heap_slot_);
      if (may_be_heap) pointees.set(heap_);
      const bool may_be_stack = kind == ObjectKind::arguments && stack_slot_ && overlaps(*stack_slot_);
      if (may_be_stack) pointees.set(stack_);
      if (!(may_be_heap || may_be_stack) || !is_exact || *bytes > 8) pointees.set(any_buffer_);
    } else if (kind == ObjectKind::arguments) {
      for (const image::Resource& slot : *resources_)
        if (overlaps(slot.offset)) pointees.set(buffer(kind, slot.offset));
    } else if (kind == ObjectKind::context) {
      for (const std::uint32_t field :
           {offsetof(image::LaunchContext, failure), offsetof(image::LaunchContext, output)})
        if (overlaps(field)) pointees.set(buffer(kind, field));
    } else {
      pointees |= contents_.lookup(index);
    }
  }
  return pointees;
}

void PointsTo::write(Value* address, const Set& pointees) {
  for (const unsigned index : of(address))
    changed_ |= contents_[has_heap_ && index == stored_ ? heap_ : index] |= pointees;
}

PointsTo::Set PointsTo::transfer_heap_call(CallInst& call, const HeapFunction& callee) {
  Set heap;
  heap.set(is_for_stacks(call) ? stack_ : heap_);
  if (callee.kind == HeapFunction::Kind::posix_memalign) write(call.getArgOperand(0), heap);
  if (callee.kind == HeapFunction::Kind::realloc) write(&call, read(call.getArgOperand(0), std::nullopt, true));
  return call.getType()->isPointerTy() ? heap : Set();
}

/// A function of the C++ library that is not linked yet, such as one that rebalances a tree, may link together all that
/// its arguments lead to.
PointsTo::Set PointsTo::transfer_library_call(CallInst& call) {
  Set reached;
  for (Value* argument : call.args()) reached |= of(argument);
  for (Set before; before != reached;) {
    before = reached;
    for (const unsigned index : before) reached |= contents_.lookup(index == stored_ ? heap_ : index);
  }
  if (!call.onlyReadsMemory())
    for (const unsigned index : reached) changed_ |= contents_[index == stored_ ? heap_ : index] |= reached;
  return reached;
}

/// Returns the objects that the instruction's result may point into, and records what it writes to memory.
PointsTo::Set PointsTo::transfer(Instruction& instruction) {
  if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
    const auto* const length = dyn_cast<ConstantInt>(copy->getLength());
    write(copy->getRawDest(),
          read(copy->getRawSource(), length != nullptr ? std::optional(length->getZExtValue()) : std::nullopt,
               certain_.has_value()));
    return {};
  }
  if (const Use* address = compiler::address_of(instruction)) {
    if (!isa<LoadInst>(instruction))
      write(*address, of(instruction.getOperand(isa<StoreInst>(instruction) ? 0 : instruction.getNumOperands() - 1)));
    if (isa<StoreInst>(instruction)) return {};
    Type* const type = accessed_type(instruction);
    const std::uint64_t bytes = function_.getDataLayout().getTypeStoreSize(type);
    return read(*address, bytes, type->isPointerTy() || (certain_ && type->isIntegerTy() && bytes >= 8));
  }
  if (const std::optional<HeapFunction> callee = has_heap_ ? heap_function_of(instruction) : std::nullopt)
    return transfer_heap_call(cast<CallInst>(instruction), *callee);
  if (auto* call = dyn_cast<CallInst>(&instruction);
      has_heap_ && call != nullptr && callee_name(*call).starts_with("_Z") && callee_of(*call)->isDeclaration())
    return transfer_library_call(*call);
  if (instruction.getType()->isVoidTy() || isa<CmpInst>(instruction) || is_texture_access(instruction)) return {};
  if (auto* step = dyn_cast<GetElementPtrInst>(&instruction);
      step != nullptr && !isa<ConstantPointerNull>(step->getPointerOperand()))
    return of(step->getPointerOperand());
  if (builtin_of(instruction) == Builtin::shuffle) return of(instruction.getOperand(0));

  const auto is_certain = [&](const Value* value) { return certain_ && certain_->contains(value); };
  const bool ignores_guesses = isa<BinaryOperator>(instruction) && any_of(instruction.operands(), is_certain);
  Set set;
  for (Value* operand : drop_begin(instruction.operands(), isa<SelectInst>(instruction) ? 1 : 0))
    if (!ignores_guesses || is_certain(operand)) set |= of(operand);
  // An integer that has been in the heap seems to point to all that the heap does, which hides that it may be a number.
  const bool may_be_number = has_heap_ || (!resources_ && set.empty());
  if (is_opaque_address(instruction) || (isa<IntToPtrInst>(instruction) && may_be_number)) set.set(stored_);
  return set;
}

void PointsTo::solve() {
  const ReversePostOrderTraversal<Function*> blocks(&function_);
  do {
    changed_ = false;
    for (BasicBlock* block : blocks) {
      for (Instruction& instruction : *block) {
        const Set set = is_object(instruction) ? of(&instruction) : transfer(instruction);
        if (!set.empty()) changed_ |= sets_[&instruction] |= set;
      }
    }
  } while (changed_);
}

}  // namespace weft::compiler
