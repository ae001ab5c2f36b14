#include "compiler/lower/heap.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/heap_functions.hpp"
#include "compiler/ir/implicit_arguments.hpp"
#include "compiler/lower/heap_calls.hpp"
#include "compiler/lower/inlining.hpp"
#include "contract/heap.hpp"

namespace weft::compiler {
namespace {

/// The size of `Cursor` in compiler/devicelib/heap.cpp.
constexpr std::uint64_t cursor_words = 3;

class DeviceAllocator final : public Allocator {
 public:
  DeviceAllocator(Function& entry, std::uint64_t slot) : entry_(entry), slot_(slot) {}

  Value* try_allocate(IRBuilderBase& builder, Value* bytes, Value* alignment) override {
    if (cursor_ == nullptr) {
      IRBuilder<> start(&entry_.front(), entry_.front().getFirstNonPHIOrDbgOrAlloca());
      cursor_ = new_cursor(start);
    }
    return call(builder, "allocate", builder.getPtrTy(), {cursor_, bytes, alignment});
  }

  void copy_block(IRBuilderBase& builder, Value* to, Value* from, Value* bytes) override {
    with_block(builder, from, [&](Value* unit) {
      Value* const size = call(builder, "size", builder.getInt64Ty(), {unit});
      const Align alignment(image::heap_unit_bytes);
      builder.CreateMemCpy(to, alignment, from, alignment, builder.CreateBinaryIntrinsic(Intrinsic::umin, size, bytes));
    });
  }

  void deallocate(IRBuilderBase& builder, Value* block) override {
    with_block(builder, block, [&](Value* unit) { call(builder, "free", builder.getVoidTy(), {unit}); });
  }

  /// Stacks seldom grow, so this keeps no cursor in the thread's registers.
  Value* allocate_stack(IRBuilderBase& builder, Value* bytes, Value* total_bytes) {
    fail_if(builder, builder.CreateIsNull(call(builder, "stack_fits", builder.getInt32Ty(), {total_bytes})),
            image::stack_overflow_text);
    Value* const block = call(builder, "allocate", builder.getPtrTy(),
                              {new_cursor(builder), bytes, builder.getInt64(image::heap_unit_bytes)});
    fail_if(builder, builder.CreateIsNull(block), image::stack_exhausted_heap_text);
    return block;
  }

  /// Calls a function of the device library, with the heap in front of `arguments`.
  Value* call(IRBuilderBase& builder, StringRef name, Type* result, SmallVector<Value*> arguments) const {
    arguments.insert(arguments.begin(), load_field(builder, entry_.getArg(0), slot_, builder.getPtrTy()));
    const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
    return builder.CreateCall(entry_.getParent()->getOrInsertFunction(("call_weft_heap_" + name).str(),
                                                                      FunctionType::get(result, types, false)),
                              arguments);
  }

 private:
  Value* new_cursor(IRBuilderBase& builder) {
    Value* const cursor = IRBuilder<>(&entry_.front(), entry_.front().begin())
                              .CreateAlloca(ArrayType::get(builder.getInt32Ty(), cursor_words));
    call(builder, "start", builder.getVoidTy(), {cursor});
    return cursor;
  }

  /// Builds `use` for a block that is not null, and gives it the unit of the block's header.
  void with_block(IRBuilderBase& builder, Value* block, function_ref<void(Value*)> use) {
    Instruction& next = *builder.GetInsertPoint();
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNotNull(block), next.getIterator(), false));
    Value* const unit =
        call(builder, "find", builder.getInt32Ty(), {builder.CreatePtrToInt(block, builder.getInt64Ty())});
    fail_if(builder, builder.CreateICmpEQ(unit, builder.getInt32(UINT32_MAX)),
            "memory was freed twice, or was not allocated by a kernel on this device");
    use(unit);
    builder.SetInsertPoint(&next);
  }

  Function& entry_;
  const std::uint64_t slot_;
  Value* cursor_ = nullptr;
};

}  // namespace

void refuse_heap_if_optional(Function& entry, const KernelInfo& info) {
  if (!info.host_access.is_optional) return;
  for (CallInst* call : all<CallInst>(entry))
    if (heap_function_of(*call) && !is_for_stacks(*call))
      refuse(*call, "it allocates or frees memory, and a device cannot share the host's allocator");
}

void lower_heap(Function& entry, KernelInfo& info, image::Variant& variant) {
  const auto calls =
      filter_to_vector(all<CallInst>(entry), [](const CallInst* call) { return heap_function_of(*call).has_value(); });
  if (calls.empty()) return;
  variant.can_fail = true;  // The allocator reads the failure area.
  DeviceAllocator for_blocks(entry, implicit_argument(info, {.kind = ImplicitKind::heap}));
  std::optional<DeviceAllocator> for_stacks;
  if (any_of(make_pointee_range(calls), is_for_stacks))
    for_stacks.emplace(entry, implicit_argument(info, {.kind = ImplicitKind::stack_heap}));
  describe_argument_block(entry, info);
  for (CallInst* call : calls) {
    IRBuilder<> builder(call);
    const HeapFunction callee = *heap_function_of(*call);
    const SmallVector<Value*> arguments(call->args());
    DeviceAllocator& allocator = for_stacks && is_for_stacks(*call) ? *for_stacks : for_blocks;
    replace(*call, callee.kind == HeapFunction::Kind::allocate_stack
                       ? allocator.allocate_stack(builder, arguments[0], arguments[1])
                       : expand_heap_call(builder, callee, arguments, allocator));
  }
  gather_allocas(entry);
}

void note_failures_in_heap(Function& entry, const KernelInfo& info) {
  const ImplicitArgument* const heap = find_implicit_argument(info, ImplicitKind::heap);
  if (heap == nullptr) return;
  for (CallInst* exit : calls_of(entry, Builtin::thread_exit)) {
    IRBuilder<> builder(exit);
    DeviceAllocator(entry, heap->offset).call(builder, "note_failure", builder.getVoidTy(), {});
  }
}

}  // namespace weft::compiler
