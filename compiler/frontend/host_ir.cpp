#include "compiler/frontend/host_ir.hpp"

#include "compiler/analysis/legality.hpp"
#include "compiler/frontend/byte_cursors.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/source_location.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/InlineAsm.h>

namespace weft::compiler {
namespace {

/// Keeps the attributes that describe a function's behaviour, and drops those that say how to compile it.
AttributeList without_host_attributes(AttributeList attributes, LLVMContext& context) {
  AttrBuilder kept(context);
  for (const Attribute::AttrKind kind : {Attribute::NoReturn, Attribute::Cold, Attribute::Memory, Attribute::WillReturn,
                                         Attribute::MustProgress, Attribute::Speculatable})
    if (attributes.hasFnAttr(kind)) kept.addAttribute(attributes.getFnAttr(kind));
  if (attributes.hasFnAttr(uncontracted_attribute)) kept.addAttribute(uncontracted_attribute);
  kept.addAttribute(Attribute::NoUnwind);
  return attributes.removeFnAttributes(context).addFnAttributes(context, kept);
}

bool calls(BasicBlock& block, function_ref<bool(StringRef)> is_wanted) {
  return any_of(block, [&](const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    return call != nullptr && is_wanted(callee_name(*call));
  });
}

/// Whether an exception that lands here may be handled, and not just cleaned up after or reported on the way to
/// another failure.
bool may_handle(BasicBlock& landing) {
  if (landing.isLandingPad() && landing.getLandingPadInst()->getNumClauses() == 0) return false;
  bool catches = false, rethrows = false, goes_on = false;
  for (BasicBlock* block : depth_first(&landing)) {
    catches |= calls(*block, [](StringRef name) { return name == "__cxa_begin_catch"; });
    rethrows |= calls(*block, [](StringRef name) { return name == "__cxa_rethrow"; });
    goes_on |= isa<ReturnInst>(block->getTerminator()) || is_contained(successors(block), &landing);
  }
  return catches && !rethrows && goes_on;
}

void remove_unwinding(Function& function) {
  const SmallVector<InvokeInst*> invokes = all<InvokeInst>(function);
  // The user cannot take a handler out of a library, and libraries catch for rare inputs. There a throw is a failure.
  const DISubprogram* const source = function.getSubprogram();
  const bool is_users = source == nullptr || is_user_code(*source, function.getName());
  DenseMap<BasicBlock*, bool> handles;
  for (InvokeInst* invoke : invokes) {
    const auto [known, is_new] = handles.try_emplace(invoke->getUnwindDest());
    if (is_new) known->second = is_users && may_handle(*invoke->getUnwindDest());
    if (known->second) invoke->setMetadata(caught_metadata, MDNode::get(function.getContext(), {}));
  }
  for (InvokeInst* invoke : invokes) changeToCall(invoke);
}

bool is_sanitizer_handler(StringRef name) { return name.starts_with("__ubsan_handle_") || name == "llvm.ubsantrap"; }

/// Whether the value tests for the signature that -fsanitize=function puts in front of a function's code.
bool tests_function_signature(const Value& value) {
  constexpr std::uint64_t signature = 0xc105cafe;
  const auto* const test = dyn_cast<ICmpInst>(&value);
  const auto* const expected = test != nullptr ? dyn_cast<ConstantInt>(test->getOperand(1)) : nullptr;
  return expected != nullptr && expected->getValue() == signature && isa<LoadInst>(test->getOperand(0)) &&
         cast<LoadInst>(test->getOperand(0))->hasMetadata(LLVMContext::MD_nosanitize);
}

void remove_sanitizer_checks(Function& function) {
  for (BranchInst* branch : all<BranchInst>(function)) {
    if (!branch->isConditional() || !branch->hasMetadata(LLVMContext::MD_nosanitize)) continue;
    if (Value* test = branch->getCondition(); tests_function_signature(*test)) {
      branch->setCondition(ConstantInt::getFalse(function.getContext()));
      RecursivelyDeleteTriviallyDeadInstructions(test);
    }
    // Clang's sanitizer checks take the true edge when the check passes.
    if (calls(*branch->getSuccessor(1), is_sanitizer_handler))
      branch->setCondition(ConstantInt::getTrue(function.getContext()));
  }
}

bool is_host_hook(const CallInst& call) {
  const StringRef name = callee_name(call);
  return name.starts_with("llvm.instrprof.") || name.starts_with("__sanitizer_") || name == "__asan_handle_no_return" ||
         name.starts_with("llvm.prefetch") || name == "llvm.fake.use" || name.starts_with("llvm.var.annotation") ||
         name.starts_with("llvm.invariant.");
}

/// Removes inline assembly that has no instructions, and returns whether it did. Such assembly only labels a listing,
/// or hides a value from the host's optimiser.
bool drop_empty_assembly(CallInst& call) {
  const auto* const assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
  if (assembly == nullptr || any_of(split(assembly->getAsmString(), '\n'), [](StringRef line) {
        line = line.trim();
        return !line.empty() && !line.starts_with('#') && !line.starts_with("//");
      }))
    return false;
  SmallVector<Value*> outputs;
  unsigned argument = 0;
  IRBuilder<> builder(&call);
  for (const InlineAsm::ConstraintInfo& constraint : assembly->ParseConstraints()) {
    if (constraint.Type == InlineAsm::isOutput && !constraint.isIndirect) outputs.push_back(nullptr);
    if (unsigned tied = 0;
        constraint.Type == InlineAsm::isInput && to_integer(constraint.Codes[0], tied) && tied < outputs.size())
      outputs[tied] = call.getArgOperand(argument);
    if (constraint.hasArg()) ++argument;
  }
  const bool gives_one = !call.getType()->isStructTy();
  Value* result = call.getType()->isVoidTy() ? nullptr : PoisonValue::get(call.getType());
  for (const auto [index, output] : enumerate(outputs))
    if (output == nullptr ||
        output->getType() != (gives_one ? call.getType() : call.getType()->getStructElementType(index)))
      return false;
  for (const auto [index, output] : enumerate(outputs))
    result = gives_one ? output : builder.CreateInsertValue(result, output, index);
  // A compiler barrier would be lost, and a polling loop may rely on one.
  if (assembly->getConstraintString().contains("~{memory}"))
    builder.CreateFence(AtomicOrdering::SequentiallyConsistent, SyncScope::SingleThread);
  replace(call, result);
  return true;
}

void strip_call(CallInst& call) {
  if (!assembly_target(call) && drop_empty_assembly(call)) return;
  if (is_host_hook(call)) return replace(call, call.getType()->isVoidTy() ? nullptr : PoisonValue::get(call.getType()));
  if (is_contained({Intrinsic::threadlocal_address, Intrinsic::ptr_annotation, Intrinsic::launder_invariant_group,
                    Intrinsic::strip_invariant_group},
                   call.getIntrinsicID()))
    return replace(call, call.getArgOperand(0));
  call.setAttributes(without_host_attributes(call.getAttributes(), call.getContext()));
  call.setCallingConv(CallingConv::C);
  call.setTailCallKind(CallInst::TCK_None);
  Function* const callee = callee_of(call);
  if (callee != nullptr && callee->isDeclaration() && !callee->getName().starts_with("weft.") &&
      !callee->isIntrinsic()) {
    const Attribute is_ifunc = callee->getFnAttribute(chosen_at_load_attribute);
    callee->setAttributes(without_host_attributes(callee->getAttributes(), call.getContext()));
    if (is_ifunc.isValid()) callee->addFnAttr(is_ifunc);
    callee->setConvergent();
    callee->addFnAttr(Attribute::NoMerge);
  }
}

}  // namespace

void strip_host_ir(Function& function) {
  function.setAttributes(without_host_attributes(function.getAttributes(), function.getContext()));
  function.setConvergent();
  remove_sanitizer_checks(function);
  remove_unwinding(function);
  removeUnreachableBlocks(function);
  for (CallInst* call : all<CallInst>(function)) strip_call(*call);
  unalign_byte_cursors(function);

  const unsigned kept[] = {LLVMContext::MD_loop,
                           LLVMContext::MD_range,
                           LLVMContext::MD_nontemporal,
                           LLVMContext::MD_fpmath,
                           LLVMContext::MD_alias_scope,
                           LLVMContext::MD_noalias,
                           function.getContext().getMDKindID(caught_metadata)};
  for (Instruction& instruction : instructions(function)) instruction.dropUnknownNonDebugMetadata(kept);
}

StringRef annotation_of(Function& host_entry, StringRef prefix) {
  for (const IntrinsicInst* call : all<IntrinsicInst>(host_entry))
    if (StringRef text; call->getIntrinsicID() == Intrinsic::var_annotation &&
                        getConstantStringInfo(call->getArgOperand(1), text, false) && text.consume_front(prefix))
      return text;
  return "";
}

}  // namespace weft::compiler
