#include "compiler/lower/heap_calls.hpp"

#include "compiler/ir/builtins.hpp"
#include "contract/heap.hpp"

namespace weft::compiler {
namespace {

using Kind = HeapFunction::Kind;

Value* checked_alignment(IRBuilderBase& builder, Value* alignment) {
  fail_if(builder,
          builder.CreateIsNotNull(builder.CreateAnd(alignment, builder.CreateSub(alignment, builder.getInt64(1)))),
          "an allocation's alignment is not a power of two");
  return alignment;
}

/// Returns `count * size`, or a size that no heap has if that overflows.
Value* array_bytes(IRBuilderBase& builder, Value* count, Value* size) {
  Value* const product = builder.CreateBinaryIntrinsic(Intrinsic::umul_with_overflow, count, size);
  Value* const overflows = builder.CreateExtractValue(product, 1);
  return builder.CreateSelect(overflows, builder.getInt64(UINT64_MAX), builder.CreateExtractValue(product, 0));
}

Value* string_bytes(IRBuilderBase& builder, Value* text) {
  const FunctionCallee length =
      builder.GetInsertBlock()->getModule()->getOrInsertFunction("strlen", builder.getInt64Ty(), builder.getPtrTy());
  return builder.CreateAdd(builder.CreateCall(length, {text}), builder.getInt64(1));
}

}  // namespace

Value* expand_heap_call(IRBuilderBase& builder, const HeapFunction& callee, ArrayRef<Value*> arguments,
                        Allocator& allocator) {
  const Align usual(image::heap_unit_bytes);
  const auto allocate = [&](Value* bytes, Value* alignment = nullptr) {
    Value* const block = allocator.try_allocate(
        builder, bytes, alignment != nullptr ? checked_alignment(builder, alignment) : builder.getInt64(usual.value()));
    if (!callee.is_nothrow) fail_if(builder, builder.CreateIsNull(block), image::heap_exhausted_text);
    return block;
  };
  switch (callee.kind) {
    case Kind::allocate: return allocate(arguments[0], callee.is_aligned ? arguments[1] : nullptr);
    case Kind::aligned_alloc: return allocate(arguments[1], arguments[0]);
    case Kind::deallocate: allocator.deallocate(builder, arguments[0]); return nullptr;
    case Kind::posix_memalign:
      builder.CreateStore(allocate(arguments[2], arguments[1]), arguments[0]);
      return builder.getInt32(0);
    case Kind::calloc: {
      Value *const bytes = array_bytes(builder, arguments[0], arguments[1]), *const block = allocate(bytes);
      builder.CreateMemSet(block, builder.getInt8(0), bytes, usual);
      return block;
    }
    case Kind::realloc: {
      Value* const block = allocate(arguments[1]);
      allocator.copy_block(builder, block, arguments[0], arguments[1]);
      allocator.deallocate(builder, arguments[0]);
      return block;
    }
    case Kind::strdup: {
      Value *const bytes = string_bytes(builder, arguments[0]), *const block = allocate(bytes);
      builder.CreateMemCpy(block, usual, arguments[0], {}, bytes);
      return block;
    }
    case Kind::allocate_stack: break;
  }
  llvm_unreachable("only the device's own allocator provides stacks");
}

void fail_if(IRBuilderBase& builder, Value* condition, StringRef what) {
  if (match(condition, PatternMatch::m_Zero())) return;
  Instruction& next = *builder.GetInsertPoint();
  IRBuilder<> failing(SplitBlockAndInsertIfThen(condition, next.getIterator(), true));
  failing.SetCurrentDebugLocation(builder.getCurrentDebugLocation());
  emit(failing, Builtin::fail, {failing.CreateGlobalString(what), ConstantPointerNull::get(failing.getPtrTy())});
  builder.SetInsertPoint(&next);
}

void recognise_heap_globals(Function& function) {
  for (Instruction* instruction : all<Instruction>(function)) {
    if (isa<LoadInst>(instruction) && instruction->getOperand(0)->getName() == "__libc_single_threaded") {
      replace(*instruction, Constant::getNullValue(instruction->getType()));
    } else if (const auto callee = heap_function_of(*instruction); callee && callee->is_nothrow) {
      auto& call = *cast<CallInst>(instruction);
      const unsigned tag = call.arg_size() - 1;
      call.setArgOperand(tag, ConstantPointerNull::get(PointerType::getUnqual(call.getContext())));
      // Null would break the promises that come with a reference.
      call.setAttributes(call.getAttributes().removeParamAttributes(call.getContext(), tag));
      callee_of(call)->setAttributes(callee_of(call)->getAttributes().removeParamAttributes(call.getContext(), tag));
    }
  }
}

}  // namespace weft::compiler
