#include "compiler/targets/opencl/spirv/atomics.hpp"

#include "compiler/ir/atomic_orders.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/targets/opencl/spirv/calls.hpp"

namespace weft::compiler {
namespace {

StringRef instruction_for(const AtomicRMWInst& update) {
  switch (update.getOperation()) {
    case AtomicRMWInst::Xchg: return "Exchange";
    case AtomicRMWInst::Add: return "IAdd";
    case AtomicRMWInst::Sub: return "ISub";
    case AtomicRMWInst::And: return "And";
    case AtomicRMWInst::Or: return "Or";
    case AtomicRMWInst::Xor: return "Xor";
    case AtomicRMWInst::Min: return "SMin";
    case AtomicRMWInst::Max: return "SMax";
    case AtomicRMWInst::UMin: return "UMin";
    case AtomicRMWInst::UMax: return "UMax";
    default: unexpected(update);
  }
}

void lower_fence(FenceInst& fence) {
  IRBuilder<> builder(&fence);
  const bool is_total = fence.getOrdering() == AtomicOrdering::SequentiallyConsistent;
  replace(fence,
          call_spirv(builder, "MemoryBarrier", builder.getVoidTy(),
                     {spirv_operand(builder, scope_of(fence) == scope::device ? spv::ScopeDevice : spv::ScopeWorkgroup),
                      order_all_memory(builder, is_total ? spv::MemorySemanticsSequentiallyConsistentMask
                                                         : spv::MemorySemanticsAcquireReleaseMask)}));
}

}  // namespace

void lower_spirv_atomic(Instruction& atomic) {
  if (auto* fence = dyn_cast<FenceInst>(&atomic)) return lower_fence(*fence);
  IRBuilder<> builder(&atomic);
  Type* const type = accessed_type(atomic);
  Value* const address = *address_of(atomic);
  const bool is_shared = address->getType()->getPointerAddressSpace() == shared_space;
  Value* const threads = spirv_operand(builder, is_shared ? spv::ScopeWorkgroup : spv::ScopeDevice);
  Value* const relaxed = spirv_operand(builder, spv::MemorySemanticsMaskNone);
  const auto call = [&](StringRef name, Type* result, ArrayRef<Value*> operands) {
    SmallVector<Value*> arguments = {address, threads, relaxed};
    append_range(arguments, operands);
    return call_spirv(builder, "Atomic" + name, result, arguments, type);
  };

  if (isa<LoadInst>(atomic)) return replace(atomic, call("Load", type, {}));
  if (auto* store = dyn_cast<StoreInst>(&atomic))
    return replace(atomic, call("Store", builder.getVoidTy(), store->getValueOperand()));
  if (auto* update = dyn_cast<AtomicRMWInst>(&atomic))
    return replace(atomic, call(instruction_for(*update), type, update->getValOperand()));
  auto& exchange = cast<AtomicCmpXchgInst>(atomic);
  Value* const old =
      call("CompareExchange", type, {relaxed, exchange.getNewValOperand(), exchange.getCompareOperand()});
  for (User* user : make_early_inc_range(exchange.users())) replace(*cast<ExtractValueInst>(user), old);
  exchange.eraseFromParent();
}

}  // namespace weft::compiler
