#include "compiler/lower/dynamic_arrays.hpp"

#include "compiler/ir/heap_functions.hpp"
#include "compiler/lower/allocations.hpp"

#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace weft::compiler {
namespace {

constexpr std::uint64_t private_stack_bytes = 512;
constexpr Align stack_alignment = Align::Constant<16>();
/// A block starts with the address of the block before it, and then the stack's height below it.
constexpr std::uint64_t link_bytes = 16, height_offset = 8;
/// More than any heap has, and small enough that no sum of sizes wraps.
constexpr std::uint64_t max_array_bytes = std::uint64_t{1} << 48;

/// In a shading language, each access that may reach either the heap or a variable is a branch. A large kernel that has
/// blocks anyway mixes their addresses with those of its arrays, and would grow several times.
bool prefers_heap(Function& entry) {
  constexpr std::size_t large_kernel = 2000;
  return entry.getInstructionCount() > large_kernel &&
         any_of(all<CallInst>(entry), [](const CallInst* call) { return heap_function_of(*call).has_value(); });
}

class ArrayStack {
 public:
  explicit ArrayStack(Function& entry) : module_(*entry.getParent()) {
    IRBuilder<> builder(&entry.front(), entry.front().begin());
    if (!prefers_heap(entry)) {
      private_ = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), private_stack_bytes));
      private_->setAlignment(stack_alignment);
    }
    height_ = builder.CreateAlloca(builder.getInt64Ty());
    top_ = builder.CreateAlloca(builder.getPtrTy());
    builder.CreateStore(builder.getInt64(0), height_);
    builder.CreateStore(ConstantPointerNull::get(builder.getPtrTy()), top_);
  }

  Value* height(IRBuilderBase& builder) const { return builder.CreateLoad(builder.getInt64Ty(), height_); }

  void push(AllocaInst& array) const {
    IRBuilder<> builder(&array);
    Value *const below = height(builder), *const bytes = padded_bytes(builder, array);
    Value* const above = builder.CreateAdd(below, bytes);
    builder.CreateStore(above, height_);
    if (private_ == nullptr)
      return replace(array, aligned(builder, push_block(builder, below, bytes), array.getAlign()));
    Value* const nearby = builder.CreateGEP(builder.getInt8Ty(), private_, below);
    BasicBlock* const before = array.getParent();
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(
        builder.CreateICmpUGT(above, builder.getInt64(private_stack_bytes)), array.getIterator(), false));
    Value* const distant = push_block(builder, below, bytes);
    BasicBlock* const allocating = builder.GetInsertBlock();

    builder.SetInsertPoint(&array);
    PHINode* const start = builder.CreatePHI(builder.getPtrTy(), 2);
    start->addIncoming(nearby, before);
    start->addIncoming(distant, allocating);
    replace(array, aligned(builder, start, array.getAlign()));
  }

  /// Lowers the stack to the height `mark` in front of `next`.
  void pop_to(Value* mark, Instruction& next) const {
    BasicBlock *const before = next.getParent(), *const after = before->splitBasicBlock(&next);
    const auto new_block = [&] { return BasicBlock::Create(next.getContext(), "", after->getParent(), after); };
    BasicBlock *const loop = new_block(), *const test = new_block(), *const release = new_block();
    before->getTerminator()->setSuccessor(0, loop);

    IRBuilder<> builder(loop);
    builder.SetCurrentDebugLocation(next.getDebugLoc());
    Value* const block = builder.CreateLoad(builder.getPtrTy(), top_);
    builder.CreateCondBr(builder.CreateIsNull(block), after, test);
    builder.SetInsertPoint(test);
    Value* const below =
        builder.CreateLoad(builder.getInt64Ty(), builder.CreateConstGEP1_64(builder.getInt8Ty(), block, height_offset));
    builder.CreateCondBr(builder.CreateICmpULT(below, mark), after, release);
    builder.SetInsertPoint(release);
    builder.CreateStore(builder.CreateLoad(builder.getPtrTy(), block), top_);
    builder.CreateCall(module_.getOrInsertFunction("free", builder.getVoidTy(), builder.getPtrTy()), {block});
    builder.CreateBr(loop);
    builder.SetInsertPoint(&next);
    builder.CreateStore(mark, height_);
  }

  void keep_in_registers(Function& entry) const {
    DominatorTree dominators(entry);
    PromoteMemToReg({height_, top_}, dominators);
  }

 private:
  Value* push_block(IRBuilderBase& builder, Value* below, Value* bytes) const {
    Value* const block =
        builder.CreateCall(module_.getOrInsertFunction("malloc", builder.getPtrTy(), builder.getInt64Ty()),
                           {builder.CreateAdd(bytes, builder.getInt64(link_bytes))});
    builder.CreateStore(builder.CreateLoad(builder.getPtrTy(), top_), block);
    builder.CreateStore(below, builder.CreateConstGEP1_64(builder.getInt8Ty(), block, height_offset));
    builder.CreateStore(block, top_);
    return builder.CreateConstGEP1_64(builder.getInt8Ty(), block, link_bytes);
  }

  /// The array's size, with room to align it. It is a multiple of the stack's alignment, and never 0.
  static Value* padded_bytes(IRBuilderBase& builder, AllocaInst& array) {
    const std::uint64_t each =
        std::max<std::uint64_t>(array.getDataLayout().getTypeAllocSize(array.getAllocatedType()), 1);
    Value* count = builder.CreateZExtOrTrunc(array.getArraySize(), builder.getInt64Ty());
    count = builder.CreateBinaryIntrinsic(Intrinsic::umin, count, builder.getInt64(max_array_bytes / each));
    count = builder.CreateBinaryIntrinsic(Intrinsic::umax, count, builder.getInt64(1));
    Value* const padded = builder.CreateAdd(builder.CreateMul(count, builder.getInt64(each)),
                                            builder.getInt64(std::max(array.getAlign(), stack_alignment).value() - 1));
    return builder.CreateAnd(padded, -stack_alignment.value());
  }

  static Value* aligned(IRBuilderBase& builder, Value* start, Align alignment) {
    if (alignment <= stack_alignment) return start;
    Value* const padding = builder.CreateAnd(builder.CreateNeg(builder.CreatePtrToInt(start, builder.getInt64Ty())),
                                             alignment.value() - 1);
    return builder.CreateGEP(builder.getInt8Ty(), start, padding);
  }

  Module& module_;
  AllocaInst *private_ = nullptr, *height_, *top_;
};

}  // namespace

void lower_dynamic_arrays(Function& entry) {
  const auto arrays =
      filter_to_vector(all<AllocaInst>(entry), [](const AllocaInst* each) { return !each->isStaticAlloca(); });
  if (arrays.empty()) return drop_stack_marks(entry);
  const ArrayStack stack(entry);
  // Splitting the first block would leave the static variables behind it.
  for (AllocaInst* variable : all<AllocaInst>(entry))
    if (variable->isStaticAlloca()) variable->moveBefore(entry.front(), entry.front().begin());
  for (IntrinsicInst* call : all<IntrinsicInst>(entry)) {
    IRBuilder<> builder(call);
    if (call->getIntrinsicID() == Intrinsic::stacksave) {
      replace(*call, builder.CreateIntToPtr(stack.height(builder), call->getType()));
    } else if (call->getIntrinsicID() == Intrinsic::stackrestore) {
      stack.pop_to(builder.CreatePtrToInt(call->getArgOperand(0), builder.getInt64Ty()), *call);
      call->eraseFromParent();
    } else if (call->isLifetimeStartOrEnd() && is_contained(arrays, call->getArgOperand(0))) {
      call->eraseFromParent();
    }
  }
  for (AllocaInst* array : arrays) stack.push(*array);
  for (ReturnInst* end : all<ReturnInst>(entry)) stack.pop_to(IRBuilder<>(end).getInt64(0), *end);
  stack.keep_in_registers(entry);
}

}  // namespace weft::compiler
