#include "compiler/targets/check/heap.hpp"

#include "compiler/lower/heap_calls.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>

namespace weft::compiler {
namespace {

class HookedAllocator final : public Allocator {
 public:
  Value* try_allocate(IRBuilderBase& builder, Value* bytes, Value* alignment) override {
    return call_hook(builder, "heap_allocate", {no_site(builder), bytes, alignment}, builder.getPtrTy());
  }
  void copy_block(IRBuilderBase& builder, Value* to, Value* from, Value* /*bytes*/) override {
    call_hook(builder, "heap_copy", {no_site(builder), to, from});
  }
  void deallocate(IRBuilderBase& builder, Value* block) override {
    call_hook(builder, "heap_free", {no_site(builder), block});
  }

 private:
  static Value* no_site(IRBuilderBase& builder) { return builder.getInt32(0); }
};

bool is_heap_hook(const CallInst& call) {
  StringRef name = callee_name(call);
  return name.consume_front(image::check_hook_prefix) && name.starts_with("heap_");
}

}  // namespace

void define_heap_functions(Module& module) {
  for (Function& function : module) {
    const std::optional<HeapFunction> kind = find_heap_function(function.getName());
    if (!kind || !function.isDeclaration()) continue;
    IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", &function));
    Instruction* const end = builder.CreateUnreachable();
    builder.SetInsertPoint(end);
    HookedAllocator allocator;
    Value* const result =
        expand_heap_call(builder, *kind, to_vector_of<Value*>(make_pointer_range(function.args())), allocator);
    ReplaceInstWithInst(end, ReturnInst::Create(module.getContext(), result));
    function.setLinkage(GlobalValue::InternalLinkage);
    function.setAttributes({});
    function.setDoesNotThrow();
    function.setName("weft_" + function.getName().str());  // So that LLVM assumes nothing about it.
  }
}

void lower_heap_hooks(Function& function, Hooks& hooks) {
  for (CallInst* call : all<CallInst>(function))
    if (is_heap_hook(*call)) call->setArgOperand(0, hooks.site(*call, {.kind = image::CheckSite::Kind::write}));
  for (AllocaInst* array : all<AllocaInst>(function)) {
    if (array->isStaticAlloca()) continue;
    IRBuilder<> builder(array);
    call_hook(builder, "grow_stack",
              {hooks.site(*array), builder.CreateZExtOrTrunc(array->getArraySize(), builder.getInt64Ty()),
               builder.getInt64(function.getDataLayout().getTypeAllocSize(array->getAllocatedType()))});
  }
}

bool has_unbounded_stack(Module& module) {
  for (Function& function : module) {
    for (const Instruction& instruction : instructions(function)) {
      const auto* const variable = dyn_cast<AllocaInst>(&instruction);
      const auto* const call = dyn_cast<CallInst>(&instruction);
      if ((variable != nullptr && !variable->isStaticAlloca()) || (call != nullptr && call->isIndirectCall()))
        return true;
    }
  }
  CallGraph calls(module);
  for (auto component = scc_begin(&calls); !component.isAtEnd(); ++component)
    if (component.hasCycle()) return true;
  return false;
}

}  // namespace weft::compiler
