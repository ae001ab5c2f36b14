#include "compiler/plugin/initialiser_thunks.hpp"

#include "compiler/frontend/local_statics.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicsWebAssembly.h>

namespace weft::compiler {
namespace {

/// Makes each exception that the initialiser throws end after its temporaries are destroyed and the guard is released.
void catch_exceptions(Function& thunk) {
  Module& host = *thunk.getParent();
  IRBuilder<> builder(&thunk.front().front());
  Value* const exception = builder.CreateAlloca(builder.getPtrTy());
  Constant* const anything = ConstantPointerNull::get(builder.getPtrTy());
  for (LandingPadInst* landing : all<LandingPadInst>(thunk)) {
    if (!is_contained(landing->operand_values(), anything)) landing->addClause(anything);
    builder.SetInsertPoint(landing->getNextNode());
    builder.CreateStore(builder.CreateExtractValue(landing, 0), exception);
  }
  for (CallInst* call : all<CallInst>(thunk)) {
    if (callee_name(*call) != "__cxa_guard_abort") continue;
    BasicBlock* const block = call->getParent();
    block->splitBasicBlock(call->getNextNode());
    block->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(block);
    builder.CreateCall(host.getOrInsertFunction("__cxa_begin_catch", builder.getPtrTy(), builder.getPtrTy()),
                       builder.CreateLoad(builder.getPtrTy(), exception));
    builder.CreateCall(host.getOrInsertFunction("__cxa_end_catch", builder.getVoidTy()));
    builder.CreateRetVoid();
  }
}

/// The same for WebAssembly, whose guards need no release. Nothing marks where an exception leaves the initialiser, so
/// it is caught at once, and the temporaries are not destroyed.
void catch_exceptions_at_once(Function& thunk) {
  for (InvokeInst* invoke : all<InvokeInst>(thunk)) changeToCall(invoke);
  EliminateUnreachableBlocks(thunk);
  const auto throwing = filter_to_vector(all<CallInst>(thunk), [](const CallInst* call) { return call->mayThrow(); });
  if (throwing.empty()) return;
  Module& host = *thunk.getParent();
  LLVMContext& context = host.getContext();
  BasicBlock *const dispatch = BasicBlock::Create(context, "", &thunk),
                    *const handler = BasicBlock::Create(context, "", &thunk),
                    *const end = BasicBlock::Create(context, "", &thunk);
  for (CallInst* call : throwing) changeToInvokeAndSplitBasicBlock(call, dispatch);

  IRBuilder<> builder(dispatch);
  FunctionCallee personality =
      host.getOrInsertFunction("__gxx_wasm_personality_v0", FunctionType::get(builder.getInt32Ty(), true));
  thunk.setPersonalityFn(cast<Constant>(personality.getCallee()));
  CatchSwitchInst* const choice = builder.CreateCatchSwitch(ConstantTokenNone::get(context), nullptr, 1);
  choice->addHandler(handler);
  builder.SetInsertPoint(handler);
  CatchPadInst* const anything = builder.CreateCatchPad(choice, ConstantPointerNull::get(builder.getPtrTy()));
  const OperandBundleDef inside("funclet", anything);
  Value* const exception = builder.CreateIntrinsic(builder.getPtrTy(), Intrinsic::wasm_get_exception, {anything});
  builder.CreateCall(host.getOrInsertFunction("__cxa_begin_catch", builder.getPtrTy(), builder.getPtrTy()), exception,
                     inside);
  builder.CreateCall(host.getOrInsertFunction("__cxa_end_catch", builder.getVoidTy()), {}, inside);
  builder.CreateCatchRet(anything, end);
  ReturnInst::Create(context, end);
}

/// Makes the function run only the initialiser.
void keep_only(const StaticInitialiser& initialiser, Function& thunk) {
  LLVMContext& context = thunk.getContext();
  const auto variables = filter_to_vector(all<AllocaInst>(thunk), std::mem_fn(&AllocaInst::isStaticAlloca));
  BasicBlock* const test = initialiser.test->getParent()->splitBasicBlock(initialiser.test);
  BasicBlock* const start = BasicBlock::Create(context, "", &thunk, &thunk.front());
  for (AllocaInst* variable : variables) variable->moveBefore(*start, start->end());
  BranchInst::Create(test, start);
  for (ReturnInst* exit : all<ReturnInst>(thunk)) changeToUnreachable(exit);
  changeToUnreachable(&*initialiser.end->getFirstNonPHIIt());
  ReplaceInstWithInst(initialiser.end->getTerminator(), ReturnInst::Create(context));
}

}  // namespace

Function* initialiser_thunk(Module& host, StringRef guard) {
  const std::string name = ("weft.initialise." + guard).str();
  if (Function* known = host.getFunction(name)) return known;
  GlobalVariable* const flag = host.getNamedGlobal(guard);
  const std::optional<StaticInitialiser> original = flag != nullptr ? StaticInitialiser::under(*flag) : std::nullopt;
  if (!original) return nullptr;

  Function& around = *original->test->getFunction();
  LLVMContext& context = host.getContext();
  Function* const thunk =
      Function::Create(FunctionType::get(Type::getVoidTy(context), false), GlobalValue::InternalLinkage, name, host);
  for (const Attribute& attribute : around.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute() || attribute.hasAttribute(Attribute::UWTable)) thunk->addFnAttr(attribute);
  if (around.hasPersonalityFn()) thunk->setPersonalityFn(around.getPersonalityFn());
  ValueToValueMapTy copies;
  for (Argument& parameter : around.args()) copies[&parameter] = PoisonValue::get(parameter.getType());
  for (BasicBlock& block : around) copies[&block] = CloneBasicBlock(&block, copies, "", thunk);
  stripDebugInfo(*thunk);
  for (Instruction& instruction : instructions(*thunk)) RemapInstruction(&instruction, copies, RF_NoModuleLevelChanges);

  keep_only({cast<LoadInst>(copies[original->test]), cast<BasicBlock>(copies[original->begin]),
             cast<BasicBlock>(copies[original->end])},
            *thunk);
  EliminateUnreachableBlocks(*thunk);
  host.getTargetTriple().isWasm() ? catch_exceptions_at_once(*thunk) : catch_exceptions(*thunk);
  EliminateUnreachableBlocks(*thunk);
  return thunk;
}

}  // namespace weft::compiler
