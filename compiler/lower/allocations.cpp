#include "compiler/lower/allocations.hpp"

#include "compiler/ir/heap_functions.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LazyValueInfo.h>

namespace weft::compiler {
namespace {

using namespace PatternMatch;

constexpr std::uint64_t max_bytes = 16 << 10;

/// Whether the alloca can run again while its previous allocation is still live.
bool accumulates(AllocaInst& array, const DominatorTree& dominators) {
  const auto frees = [&](Instruction& instruction) {
    Instruction* saved = nullptr;
    return match(&instruction, m_Intrinsic<Intrinsic::stackrestore>(m_Instruction(saved))) &&
           dominators.dominates(saved, &array);
  };
  BasicBlock* const home = array.getParent();
  if (any_of(make_range(array.getIterator(), home->end()), frees)) return false;
  SetVector<BasicBlock*> reached(succ_begin(home), succ_end(home));
  for (std::size_t i = 0; i < reached.size() && !reached.contains(home); ++i)
    if (none_of(*reached[i], frees)) reached.insert_range(successors(reached[i]));
  return reached.contains(home);
}

}  // namespace

void settle_allocations(Function& function) {
  for (CallInst* call : all<CallInst>(function))
    if (const std::optional<HeapFunction> callee = heap_function_of(*call);
        callee && callee->kind == HeapFunction::Kind::deallocate && isa<ConstantPointerNull>(call->getArgOperand(0)))
      call->eraseFromParent();

  const auto arrays =
      filter_to_vector(all<AllocaInst>(function), [](const AllocaInst* each) { return !each->isStaticAlloca(); });

  const DominatorTree dominators(function);
  AssumptionCache assumptions(function);
  const DataLayout& data = function.getDataLayout();
  for (AllocaInst* array : arrays) {
    const std::uint64_t max_count = LazyValueInfo(&assumptions, &data)
                                        .getConstantRange(array->getArraySize(), array, false)
                                        .getUnsignedMax()
                                        .getLimitedValue();
    if (SaturatingMultiply<std::uint64_t>(max_count, data.getTypeAllocSize(array->getAllocatedType())) > max_bytes ||
        accumulates(*array, dominators))
      return;
    array->setAllocatedType(ArrayType::get(array->getAllocatedType(), max_count));
    array->setOperand(0, ConstantInt::get(Type::getInt32Ty(function.getContext()), 1));
    array->moveBefore(function.front(), function.front().begin());
  }
  drop_stack_marks(function);
}

void drop_stack_marks(Function& function) {
  for (const Intrinsic::ID id : {Intrinsic::stackrestore, Intrinsic::stacksave})
    for (IntrinsicInst* call : all<IntrinsicInst>(function))
      if (call->getIntrinsicID() == id) replace(*call, call->use_empty() ? nullptr : PoisonValue::get(call->getType()));
}

}  // namespace weft::compiler
