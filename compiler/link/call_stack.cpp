#include "compiler/link/call_stack.hpp"

#include "compiler/ir/heap_functions.hpp"

#include <llvm/IR/MDBuilder.h>

namespace weft::compiler {
namespace {

/// Each stack keeps up to this many calls and bytes in private memory, which a GPU reserves for every resident thread.
constexpr std::uint64_t private_calls = 48, max_private_bytes = 2048;
/// The alignment of the heap's blocks. A block of records starts with the address of the block before it.
constexpr std::uint64_t block_alignment = 16;

Value* add_to(IRBuilderBase& builder, AllocaInst* variable, std::int64_t amount) {
  Type* const type = variable->getAllocatedType();
  Value* const old = builder.CreateLoad(type, variable);
  builder.CreateStore(builder.CreateAdd(old, ConstantInt::getSigned(type, amount)), variable);
  return old;
}

Value* at_offset(IRBuilderBase& builder, Value* object, Value* offset) {
  return builder.CreateInBoundsPtrAdd(object, builder.CreateZExt(offset, builder.getInt64Ty()));
}

BasicBlock* new_block(IRBuilderBase& builder) {
  return BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
}

/// Emits `body` under a condition that seldom holds. Expects and leaves the builder at the end of an open block.
void seldom_if(IRBuilderBase& builder, Value* condition, function_ref<void()> body) {
  BasicBlock *const then = new_block(builder), *const after = new_block(builder);
  builder.CreateCondBr(condition, then, after, MDBuilder(builder.getContext()).createUnlikelyBranchWeights());
  builder.SetInsertPoint(then);
  body();
  builder.CreateBr(after);
  builder.SetInsertPoint(after);
}

/// Copies `middle` to `first`, and `last` to `middle`.
void shift_along(IRBuilderBase& builder, Value* first, Value* middle, Value* last, std::uint64_t bytes) {
  BasicBlock *const before = builder.GetInsertBlock(), *const loop = new_block(builder),
                    *const after = new_block(builder);
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  PHINode* const offset = builder.CreatePHI(builder.getInt32Ty(), 2);
  for (const auto [to, from] : {std::pair{first, middle}, std::pair{middle, last}})
    builder.CreateStore(builder.CreateLoad(builder.getInt64Ty(), at_offset(builder, from, offset)),
                        at_offset(builder, to, offset));
  Value* const next = builder.CreateAdd(offset, builder.getInt32(8));
  offset->addIncoming(builder.getInt32(0), before);
  offset->addIncoming(next, loop);
  LLVMContext& context = builder.getContext();
  MDNode* const hints =
      MDNode::getDistinct(context, {nullptr, MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"))});
  hints->replaceOperandWith(0, hints);
  builder.CreateCondBr(builder.CreateICmpNE(next, builder.getInt32(bytes)), loop, after)
      ->setMetadata(LLVMContext::MD_loop, hints);
  builder.SetInsertPoint(after);
}

Value* call_heap(IRBuilderBase& builder, StringRef name, Type* result, ArrayRef<Value*> arguments) {
  const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
  FunctionCallee callee =
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, FunctionType::get(result, types, false));
  for (const Attribute::AttrKind kind : {Attribute::NoUnwind, Attribute::Cold, Attribute::NoMerge})
    cast<Function>(callee.getCallee())->addFnAttr(kind);
  return builder.CreateCall(callee, arguments);
}

/// The bytes of a heap block for a frame. A frame that is aligned further has the block's address in front of it.
std::uint64_t block_bytes_for(std::uint64_t frame_bytes, Align alignment) {
  return frame_bytes + (alignment > block_alignment ? alignment.value() : 0);
}

}  // namespace

CallStack::CallStack(IRBuilderBase& prologue)
    : start_(*prologue.GetInsertBlock()),
      used_(add_variable(prologue.getInt32Ty())),
      frames_used_(add_variable(prologue.getInt32Ty())),
      spilled_(add_variable(prologue.getPtrTy())),
      heap_bytes_(add_variable(prologue.getInt64Ty())) {
  for (AllocaInst* variable : {used_, frames_used_, spilled_, heap_bytes_})
    prologue.CreateStore(Constant::getNullValue(variable->getAllocatedType()), variable);
}

AllocaInst* CallStack::add_variable(Type* type) { return IRBuilder<>(&start_, start_.begin()).CreateAlloca(type); }

Value* CallStack::allocate(IRBuilderBase& builder, std::uint64_t bytes) {
  add_to(builder, heap_bytes_, static_cast<std::int64_t>(bytes));
  return call_heap(builder, allocate_stack_symbol, builder.getPtrTy(),
                   {builder.getInt64(bytes), builder.CreateLoad(builder.getInt64Ty(), heap_bytes_)});
}

void CallStack::release(IRBuilderBase& builder, Value* block, std::uint64_t bytes) {
  add_to(builder, heap_bytes_, -static_cast<std::int64_t>(bytes));
  call_heap(builder, free_stack_symbol, builder.getVoidTy(), {block});
}

void CallStack::reserve_frames(std::uint64_t bytes, Align alignment) {
  frame_alignment_ = std::max(frame_alignment_, alignment);
  frames_bytes_ = std::max(frames_bytes_, std::min(bytes * private_calls, max_private_bytes));
}

Value* CallStack::is_in_private_memory(IRBuilderBase& builder, Value* start, std::uint64_t bytes) const {
  return bytes <= frames_bytes_ ? builder.CreateICmpULE(start, builder.getInt32(frames_bytes_ - bytes))
                                : builder.getFalse();
}

Value* CallStack::push_frame(IRBuilderBase& builder, std::uint64_t bytes, Align alignment) {
  if (frames_ == nullptr) {
    frames_ = add_variable(ArrayType::get(builder.getInt8Ty(), frames_bytes_));
    frames_->setAlignment(frame_alignment_);
  }
  bytes = alignTo(bytes, frame_alignment_);
  Value* const start = add_to(builder, frames_used_, static_cast<std::int64_t>(bytes));
  Value* const in_private = builder.CreatePtrAdd(frames_, builder.CreateZExt(start, builder.getInt64Ty()));
  BasicBlock *const before = builder.GetInsertBlock(), *allocated = nullptr;
  Value* in_heap = nullptr;
  seldom_if(builder, builder.CreateNot(is_in_private_memory(builder, start, bytes)), [&] {
    Value* const block = in_heap = allocate(builder, block_bytes_for(bytes, alignment));
    if (alignment > block_alignment) {
      Value* const past = builder.CreateAnd(builder.CreatePtrToInt(block, builder.getInt64Ty()), alignment.value() - 1);
      in_heap = builder.CreatePtrAdd(block, builder.CreateSub(builder.getInt64(alignment.value()), past));
      builder.CreateStore(block, builder.CreatePtrAdd(in_heap, builder.getInt64(-8)));
    }
    allocated = builder.GetInsertBlock();
  });
  PHINode* const frame = builder.CreatePHI(builder.getPtrTy(), 2);
  frame->addIncoming(in_private, before);
  frame->addIncoming(in_heap, allocated);
  return frame;
}

void CallStack::pop_frame(IRBuilderBase& builder, Value* frame, std::uint64_t bytes, Align alignment) {
  bytes = alignTo(bytes, frame_alignment_);
  add_to(builder, frames_used_, -static_cast<std::int64_t>(bytes));
  Value* const start = builder.CreateLoad(builder.getInt32Ty(), frames_used_);
  seldom_if(builder, builder.CreateNot(is_in_private_memory(builder, start, bytes)), [&] {
    Value* const block = alignment > block_alignment
                             ? builder.CreateLoad(builder.getPtrTy(), builder.CreatePtrAdd(frame, builder.getInt64(-8)))
                             : frame;
    release(builder, block, block_bytes_for(bytes, alignment));
  });
}

void CallStack::reserve_records(std::uint64_t largest_record, std::optional<std::uint64_t> max_bytes) {
  largest_record_ = largest_record;
  spills_ = !max_bytes;
  // With room for four records, neither moving half of the window out nor moving it back calls for the opposite.
  window_bytes_ = max_bytes.value_or(
      alignTo(std::max(4 * largest_record, std::min(private_calls * largest_record, max_private_bytes)), 32));
  window_ = add_variable(ArrayType::get(Type::getInt8Ty(start_.getContext()), window_bytes_));
  window_->setAlignment(Align(16));
}

Value* CallStack::top(IRBuilderBase& builder) {
  return at_offset(builder, window_, builder.CreateLoad(builder.getInt32Ty(), used_));
}

Value* CallStack::push_record(IRBuilderBase& builder, std::uint64_t bytes) {
  return at_offset(builder, window_, add_to(builder, used_, static_cast<std::int64_t>(bytes)));
}

Value* CallStack::pop_record(IRBuilderBase& builder, std::uint64_t bytes) {
  add_to(builder, used_, -static_cast<std::int64_t>(bytes));
  return top(builder);
}

void CallStack::make_room(IRBuilderBase& builder) {
  if (!spills_) return;
  const std::uint64_t half = window_bytes_ / 2;
  Value* const used = builder.CreateLoad(builder.getInt32Ty(), used_);
  seldom_if(builder, builder.CreateICmpUGT(used, builder.getInt32(window_bytes_ - largest_record_)), [&] {
    Value* const block = allocate(builder, block_alignment + half);
    builder.CreateStore(builder.CreateLoad(builder.getPtrTy(), spilled_), block);
    builder.CreateStore(block, spilled_);
    shift_along(builder, at_offset(builder, block, builder.getInt64(block_alignment)), window_,
                at_offset(builder, window_, builder.getInt64(half)), half);
    add_to(builder, used_, -static_cast<std::int64_t>(half));
  });
}

void CallStack::restore_records(IRBuilderBase& builder) {
  if (!spills_) return;
  const std::uint64_t half = window_bytes_ / 2;
  Value* const used = builder.CreateLoad(builder.getInt32Ty(), used_);
  Value* const block = builder.CreateLoad(builder.getPtrTy(), spilled_);
  seldom_if(
      builder,
      builder.CreateAnd(builder.CreateICmpULT(used, builder.getInt32(largest_record_)), builder.CreateIsNotNull(block)),
      [&] {
        shift_along(builder, at_offset(builder, window_, builder.getInt64(half)), window_,
                    at_offset(builder, block, builder.getInt64(block_alignment)), half);
        builder.CreateStore(builder.CreateLoad(builder.getPtrTy(), block), spilled_);
        release(builder, block, block_alignment + half);
        add_to(builder, used_, static_cast<std::int64_t>(half));
      });
}

}  // namespace weft::compiler
