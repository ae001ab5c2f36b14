#include "compiler/ir/dispatch.hpp"

namespace weft::compiler {
namespace {

constexpr StringLiteral marker_prefix = "weft.address.", missing_callee_name = "weft.no_callee";

// Scopes in `weft::detail` are left out of call chains.
constexpr StringLiteral dispatcher_scope = "_ZN4weft6detail8dispatchEv", hidden_scope = "_ZN4weft6detail6hiddenEv";

DISubprogram* create_scope(const DISubprogram& like, StringRef symbol) {
  LLVMContext& context = like.getContext();
  auto* const no_type = DISubroutineType::get(context, DINode::FlagZero, 0, MDTuple::get(context, {}));
  return DISubprogram::getDistinct(context, like.getFile(), "indirect call", symbol, like.getFile(), 0, no_type, 0,
                                   nullptr, 0, 0, DINode::FlagArtificial, DISubprogram::SPFlagDefinition,
                                   like.getUnit());
}

DILocation* start_of(const Function& function) {
  DISubprogram* const scope = function.getSubprogram();
  return scope != nullptr ? DILocation::get(function.getContext(), 0, 0, scope) : nullptr;
}

bool is_in_dispatcher(const DILocation& frame) {
  return frame.getScope()->getSubprogram()->getLinkageName() == dispatcher_scope;
}

}  // namespace

GlobalVariable& marker_for(Module& module, HostAddress address) {
  const std::string name = (marker_prefix + Twine(address.offset) + "." + address.symbol).str();
  if (GlobalVariable* known = module.getNamedGlobal(name)) return *known;
  return *new GlobalVariable(module, Type::getInt8Ty(module.getContext()), true, GlobalValue::ExternalLinkage, nullptr,
                             name);
}

std::optional<HostAddress> marked_address(const Value& value) {
  HostAddress address{isa<GlobalVariable>(value) ? value.getName() : ""};
  if (!address.symbol.consume_front(marker_prefix) || address.symbol.consumeInteger(10, address.offset))
    return std::nullopt;
  address.symbol = address.symbol.drop_front();
  return address;
}

bool holds_marker(const Value* value) {
  if (!isa<Constant>(value) || isa<ConstantData>(value)) return false;
  SetVector<const Value*> reached(from_range, std::array{value});
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (marked_address(*reached[next])) return true;
    if (isa<GlobalVariable, ConstantExpr, ConstantAggregate>(reached[next]))
      reached.insert_range(cast<User>(reached[next])->operand_values());
  }
  return false;
}

Function& create_dispatcher(FunctionType* type, StringRef why, Function& user) {
  Module& module = *user.getParent();
  Function& dispatcher = *Function::Create(type, GlobalValue::InternalLinkage, "weft.dispatch", module);
  dispatcher.setDoesNotThrow();
  dispatcher.setConvergent();
  if (const DISubprogram* like = user.getSubprogram()) dispatcher.setSubprogram(create_scope(*like, dispatcher_scope));

  // This is not yet a `fail` builtin, since the link step may find the callee, and the code after it must survive.
  Function& missing = *Function::Create(FunctionType::get(type->getReturnType(), {type->getParamType(0)}, false),
                                        GlobalValue::ExternalLinkage, missing_callee_name, module);
  missing.setDoesNotThrow();
  missing.setOnlyAccessesInaccessibleMemory();
  missing.addFnAttr(Attribute::NoMerge);
  missing.addFnAttr(Attribute::Cold);
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", &dispatcher));
  builder.SetCurrentDebugLocation(start_of(dispatcher));
  BasicBlock* const unknown = BasicBlock::Create(module.getContext(), "", &dispatcher);
  builder.CreateBr(unknown);
  builder.SetInsertPoint(unknown);
  Value* const result = builder.CreateCall(&missing, {builder.CreateGlobalString(why)});
  builder.CreateRet(type->getReturnType()->isVoidTy() ? nullptr : result);
  return dispatcher;
}

BasicBlock& default_case(Function& dispatcher) { return dispatcher.back(); }

BasicBlock& add_case(Function& dispatcher, GlobalVariable& marker) {
  BasicBlock& block = *BasicBlock::Create(dispatcher.getContext(), "", &dispatcher, &default_case(dispatcher));
  add_case(dispatcher, marker, block);
  return block;
}

void add_case(Function& dispatcher, GlobalVariable& marker, BasicBlock& block) {
  BasicBlock* const first = &dispatcher.front();
  IRBuilder<> builder(BasicBlock::Create(dispatcher.getContext(), "", &dispatcher, first));
  builder.SetCurrentDebugLocation(start_of(dispatcher));
  builder.CreateCondBr(builder.CreateICmpEQ(dispatcher.getArg(0), &marker), &block, first);
}

DenseMap<const Value*, Function*> callees_of_dispatcher(Function& dispatcher) {
  DenseMap<const Value*, Function*> callees;
  for (User* test : dispatcher.getArg(0)->users()) {
    BasicBlock* const block = cast<BranchInst>(test->user_back())->getSuccessor(0);
    callees[test->getOperand(1)] = callee_of(cast<CallInst>(block->front()));
  }
  return callees;
}

bool is_missing_callee(const Instruction& instruction) {
  const auto* const call = dyn_cast<CallInst>(&instruction);
  return call != nullptr && callee_name(*call).starts_with(missing_callee_name);
}

DILocation* add_hidden_scope(Function& function, const Function& like) {
  if (const DISubprogram* scope = like.getSubprogram()) function.setSubprogram(create_scope(*scope, hidden_scope));
  return start_of(function);
}

DILocation* speculative_location(DILocation* caller) {
  if (caller == nullptr) return nullptr;
  return DILocation::get(caller->getContext(), 0, 0,
                         create_scope(*caller->getScope()->getSubprogram(), dispatcher_scope), caller);
}

const DISubprogram* speculative_callee(const DILocation* location) {
  const DISubprogram* callee = nullptr;
  for (const DILocation* frame = location; frame != nullptr; frame = frame->getInlinedAt())
    if (frame->getInlinedAt() != nullptr && is_in_dispatcher(*frame->getInlinedAt()))
      callee = frame->getScope()->getSubprogram();
  return callee;
}

bool is_behind_dispatcher(const DILocation* location) {
  return location != nullptr && (is_in_dispatcher(*location) || speculative_callee(location) != nullptr);
}

void copy_passing_attributes(CallInst& call) {
  const AttributeList given = callee_of(call)->getAttributes();
  for (unsigned index = 0; index < call.arg_size(); ++index)
    for (const Attribute::AttrKind kind :
         {Attribute::ByVal, Attribute::StructRet, Attribute::Alignment, Attribute::SExt, Attribute::ZExt})
      if (given.hasParamAttr(index, kind)) call.addParamAttr(index, given.getParamAttr(index, kind));
}

SmallVector<Value*> with_selector(Value* selector, const CallInst& call) {
  SmallVector<Value*> arguments{selector};
  append_range(arguments, call.args());
  return arguments;
}

}  // namespace weft::compiler
