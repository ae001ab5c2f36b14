#include "compiler/lower/global_writes.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/host_variables.hpp"

namespace weft::compiler {
namespace {

Violation at(Instruction& instruction, const Twine& message) {
  return {message.str(), instruction.getDebugLoc(), &instruction};
}

/// Whether the write's address is computed from the variable, or can point to nothing else that is writable.
bool is_evident(const AddressUses::Operand& write, const GlobalVariable& variable, const PointsTo& points_to) {
  SmallVector<const Value*> origins;
  getUnderlyingObjects(write.use->get(), origins, nullptr, 0);
  return is_contained(origins, &variable) ||
         (write.is_certain && all_of(points_to.objects(write.use->get()), [](const Value* object) {
            return object != nullptr && kind_of(*object) == ObjectKind::constants;
          }));
}

/// Whether a branch that leaves the loop depends on `value` and constants alone.
bool decides_exit(const Value& value, const Loop& loop) {
  return any_of(value.users(), [&](const User* user) {
    const auto* const next = cast<Instruction>(user);
    if (next->isTerminator()) return loop.contains(next) && loop.isLoopExiting(next->getParent());
    return isa<CastInst, CmpInst, BinaryOperator, FreezeInst>(next) &&
           all_of(next->operand_values(), [&](const Value* each) { return each == &value || isa<Constant>(each); }) &&
           decides_exit(*next, loop);
  });
}

/// Whether a volatile or atomic load is all that can end a loop.
bool is_polled(LoadInst& load) {
  if (load.isSimple()) return false;
  const DominatorTree dominators(*load.getFunction());
  const LoopInfo loops(dominators);
  const Loop* const loop = loops.getLoopFor(load.getParent());
  return loop != nullptr && loop->isLoopInvariant(load.getPointerOperand()) && decides_exit(load, *loop);
}

/// Whether `value` is a pointer among the kernel's arguments that the kernel never follows. It may be the host's
/// address of anything.
bool is_unfollowed_argument(Value* value, const AddressTracer& tracer) {
  if (auto* number = dyn_cast<PtrToIntInst>(value)) value = number->getPointerOperand();
  auto* const load = dyn_cast<LoadInst>(getUnderlyingObject(value, 0));
  if (load == nullptr || !load->getType()->isPointerTy() ||
      !isa<Argument>(getUnderlyingObject(load->getPointerOperand(), 0)))
    return false;
  const AddressUses uses = tracer.uses_of(*load);
  return uses.reads.empty() && uses.writes.empty();
}

}  // namespace

std::optional<Violation> find_misuse(GlobalVariable& variable, const AddressUses& uses, const AddressTracer& tracer) {
  const std::string name = "the global variable '" + demangle(variable.getName()) + "'";
  for (const AddressUses::Operand& write : uses.writes)
    if (is_evident(write, variable, tracer.points_to()))
      return at(write.user(),
                "a kernel cannot write " + name + ", since it has only a copy; make it a weft::global_variable");
  for (const AddressUses::Operand& read : uses.reads)
    if (auto* load = dyn_cast<LoadInst>(&read.user()); load != nullptr && read.is_certain && is_polled(*load))
      return at(*load, "a kernel cannot wait for " + name + " to change, since it sees only the value at the launch");
  for (const AddressUses::Operand& comparison : uses.comparisons)
    if (comparison.is_certain &&
        is_unfollowed_argument(comparison.user().getOperand(1 - comparison.use->getOperandNo()), tracer))
      return at(comparison.user(),
                "a kernel cannot compare the address of " + name +
                    " with an argument, since its copy has another address than the host's; pass an index");
  if (is_const(variable) || uses.stores_to_buffers.empty()) return std::nullopt;
  return at(*uses.stores_to_buffers.front(),
            "the address of " + name +
                " cannot pass between kernels, since each has a copy that it may only read; store an index, or make "
                "the variable const or a weft::global_variable");
}

SetVector<Use*> doubtful_writes(Function& entry, const AddressUses& uses, const PointsTo& points_to) {
  SetVector<Use*> addresses;
  for (const AddressUses::Operand& write : uses.writes) addresses.insert(write.use);
  if (!uses.may_be_on_heap && !uses.may_be_in_buffer) return addresses;
  for (Instruction& instruction : instructions(entry))
    if (Use* address = written_address(instruction); address != nullptr && points_to.may_be_stored(*address))
      addresses.insert(address);
  return addresses;
}

void refuse_before(Instruction& instruction, const Twine& why) {
  IRBuilder<> builder(isa<PHINode>(instruction) ? &*instruction.getParent()->getFirstInsertionPt() : &instruction);
  emit(builder, Builtin::refuse, {builder.CreateGlobalString(why.str())});
}

Use* written_address(Instruction& instruction) {
  if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) return &block->getRawDestUse();
  return isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction) ? address_of(instruction) : nullptr;
}

void emit_write_failure(IRBuilderBase& builder, StringRef host_symbol) {
  emit(builder, Builtin::fail,
       {builder.CreateGlobalString("the global variable '" + demangle(host_symbol) + "' was written"),
        builder.CreateGlobalString("a kernel has only a copy of it; make it a weft::global_variable")});
}

void fail_if_inside(IRBuilderBase& builder, Value* pointer, Value* copy, std::uint64_t bytes, StringRef host_symbol) {
  Instruction* const next = &*builder.GetInsertPoint();
  Value* const offset = builder.CreateSub(builder.CreatePtrToInt(pointer, builder.getInt64Ty()),
                                          builder.CreatePtrToInt(copy, builder.getInt64Ty()));
  IRBuilder<> failing(SplitBlockAndInsertIfThen(builder.CreateICmpULT(offset, builder.getInt64(bytes)), next, true));
  failing.SetCurrentDebugLocation(next->getDebugLoc());
  emit_write_failure(failing, host_symbol);
  builder.SetInsertPoint(next);
}

}  // namespace weft::compiler
