#include "compiler/frontend/indirect_calls.hpp"

#include "compiler/frontend/type_tests.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/dispatch.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InlineAsm.h>

namespace weft::compiler {
namespace {

constexpr StringLiteral unknown_function =
    "a function was called through a pointer, but the pointer is null or the function has no device code";
constexpr StringLiteral unknown_class =
    "a polymorphic object was used, but it is not constructed or its class has no device code";

/// Emscripten has the second version of libc++'s ABI.
bool is_libcxx_release_weak(StringRef name) {
  return is_contained(
      {"_ZNSt3__119__shared_weak_count14__release_weakEv", "_ZNSt3__219__shared_weak_count14__release_weakEv"}, name);
}

const Metadata* tested_type(const Value& pointer) {
  for (const User* user : pointer.users())
    if (is_type_test(*user)) return cast<MetadataAsValue>(user->getOperand(1))->getMetadata();
  return nullptr;
}

/// Returns the pointer-to-member type that Clang tests an entry of this vtable against.
const Metadata* tested_member_type(const Value& vtable_pointer) {
  for (const User* entry : vtable_pointer.users())
    if (const Metadata* type = isa<GetElementPtrInst>(entry) ? tested_type(*entry) : nullptr) return type;
  return nullptr;
}

/// Returns the type of the call through a pointer to a member, whose virtual half reads this entry.
FunctionType* called_member_type(const LoadInst& entry) {
  for (const User* merge : entry.users())
    for (const Use& use : merge->uses())
      if (const auto* call = dyn_cast<CallInst>(use.getUser()); call != nullptr && call->isCallee(&use))
        return call->getFunctionType();
  return nullptr;
}

/// Clang gives this name to its loads of vtable pointers, and to no other load.
bool is_vtable_pointer(const LoadInst& load) { return load.getName().starts_with("vtable"); }

/// Calls `callee` with all the arguments of the builder's function from `first` on, and returns its result.
void forward_to(IRBuilderBase& builder, Function& callee, unsigned first) {
  Function& caller = *builder.GetInsertBlock()->getParent();
  if (DISubprogram* scope = caller.getSubprogram())
    builder.SetCurrentDebugLocation(DILocation::get(caller.getContext(), 0, 0, scope));
  CallInst* const call =
      builder.CreateCall(&callee, to_vector_of<Value*>(make_pointer_range(drop_begin(caller.args(), first))));
  copy_passing_attributes(*call);
  builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
}

/// Gives a call of the device library a `callback_bundle`, and erases the example of the dispatcher's use before it.
void hand_over(Function& dispatcher, CallInst& call) {
  call.getPrevNode()->eraseFromParent();
  replace(call, CallBase::Create(&call, OperandBundleDef(callback_bundle.str(), &dispatcher), call.getIterator()));
}

Function* function_in(Constant* entry) {
  return entry != nullptr ? dyn_cast<Function>(entry->stripPointerCastsAndAliases()) : nullptr;
}

/// Whether a pointer to a member can select the function at `distance`. `identifier` is that of the pointer's type, and
/// `called` is the type of the call. Either may be unknown.
bool may_be_member(const AddressPoint& point, std::int64_t distance, const Function& function,
                   const Metadata* identifier, const FunctionType* called) {
  if (called != nullptr && called != function.getFunctionType()) return false;
  if (identifier == nullptr || point.has_type(identifier, distance)) return true;
  // An entry has the identifier of its overrider, which may add `noexcept` or return a more derived class.
  const StringRef name = function.getName();
  const bool is_destructor = name.ends_with("D0Ev") || name.ends_with("D1Ev") || name.ends_with("D2Ev");
  return !is_destructor && (function.doesNotThrow() || function.getReturnType()->isPointerTy()) &&
         point.may_have_class_of(identifier);
}

}  // namespace

void IndirectCalls::rewrite(Function& function) {
  expand_checked_loads(function);
  // Clang's loads are listed first, since rewriting erases the loads of entries.
  for (LoadInst* load : filter_to_vector(all<LoadInst>(function), [](LoadInst* each) {
         return is_vtable_pointer(*each) || tested_type(*each) != nullptr;
       }))
    rewrite_reads(*load, tested_type(*load));
  drop_type_tests(function);
  for (CallInst* call : all<CallInst>(function)) {
    if (callee_name(*call) == "__dynamic_cast") {
      rewrite_dynamic_cast(*call);
    } else if (is_contained({"qsort", "bsearch"}, callee_name(*call)) && lacks_body(*callee_of(*call))) {
      add_comparator_dispatcher(*call);
    } else if (is_libcxx_release_weak(callee_name(*call)) && lacks_body(*callee_of(*call))) {
      add_control_block_dispatcher(*call);
    } else if (!isa<GlobalValue, InlineAsm>(call->getCalledOperand()) && !call->getFunctionType()->isVarArg()) {
      rewrite_pointer_call(*call);
    }
  }
  mark_addresses(function);
}

void IndirectCalls::add_comparator_dispatcher(CallInst& call) {
  IRBuilder<> builder(&call);
  Value* const pointer = PoisonValue::get(builder.getPtrTy());
  CallInst* const example =
      builder.CreateCall(FunctionType::get(builder.getInt32Ty(), {builder.getPtrTy(), builder.getPtrTy()}, false),
                         pointer, {pointer, pointer});
  hand_over(*rewrite_pointer_call(*example).function, call);
}

/// libc++ frees a `shared_ptr`'s control block out of line, with a virtual call.
void IndirectCalls::add_control_block_dispatcher(CallInst& call) {
  constexpr std::int64_t on_zero_shared_weak = 32;
  IRBuilder<> builder(&call);
  Value* const pointer = PoisonValue::get(builder.getPtrTy());
  CallInst* const example = builder.CreateCall(call.getFunctionType(), pointer, {pointer});
  const Metadata* const base =
      MDString::get(call.getContext(), callee_name(call).contains("St3__2") ? "_ZTSNSt3__219__shared_weak_countE"
                                                                            : "_ZTSNSt3__119__shared_weak_countE");
  hand_over(*dispatch({Kind::virtual_call, nullptr, on_zero_shared_weak, base}, *example, {pointer, pointer}).function,
            call);
}

IndirectCalls::Dispatcher& IndirectCalls::rewrite_pointer_call(CallInst& call) {
  const SmallVector<Function*> callees = host_callees_.functions_for(call);
  Dispatcher& dispatcher = dispatch({Kind::pointer_call, nullptr}, call, with_selector(call.getCalledOperand(), call));
  for (Function* callee : callees) try_function(dispatcher, *callee);
  return dispatcher;
}

void IndirectCalls::rewrite_reads(LoadInst& vtable_pointer, const Metadata* class_type) {
  // In a thunk, Clang claims the overrider's alignment for a base that may lie anywhere in the object.
  vtable_pointer.setAlignment(std::min(vtable_pointer.getAlign(), Align(alignof(void*))));
  const Metadata* const member_type = tested_member_type(vtable_pointer);
  SmallVector<LoadInst*> reads;
  const auto add_reads = [&](Value& address) {
    for (User* user : address.users())
      if (auto* read = dyn_cast<LoadInst>(user)) reads.push_back(read);
  };
  add_reads(vtable_pointer);
  for (User* user : vtable_pointer.users())
    if (isa<GetElementPtrInst>(user)) add_reads(*user);

  for (LoadInst* read : reads) {
    IRBuilder<> builder(read);
    auto* const step = dyn_cast<GetElementPtrInst>(read->getPointerOperand());
    Value* const distance =
        step != nullptr ? emitGEPOffset(&builder, read->getDataLayout(), step, true) : builder.getInt64(0);
    const auto* const known = dyn_cast<ConstantInt>(distance);
    auto* const call = read->hasOneUse() ? dyn_cast<CallInst>(read->user_back()) : nullptr;
    if (known == nullptr || member_type != nullptr) {
      dispatch({Kind::member_read, nullptr, 0, member_type, called_member_type(*read)}, *read,
               {&vtable_pointer, distance});
    } else if (call != nullptr && call->getCalledOperand() == read && !call->getFunctionType()->isVarArg()) {
      dispatch({Kind::virtual_call, nullptr, known->getSExtValue(), class_type}, *call,
               with_selector(&vtable_pointer, *call));
      read->eraseFromParent();
    } else {
      dispatch({Kind::entry_read, nullptr, known->getSExtValue(), class_type}, *read, {&vtable_pointer});
    }
  }
}

void IndirectCalls::rewrite_dynamic_cast(CallInst& call) {
  IRBuilder<> builder(&call);
  Value* const object = call.getArgOperand(0);
  const auto host_type = [&](unsigned argument) { return importer_.source_of(*call.getArgOperand(argument)); };
  if (host_type(1) == nullptr || host_type(2) == nullptr) return;
  dispatch({Kind::dynamic_cast_, nullptr, 0, nullptr, nullptr, host_type(1), host_type(2)}, call,
           {builder.CreateLoad(builder.getPtrTy(), object), object});
}

IndirectCalls::Dispatcher& IndirectCalls::dispatch(Request request, Instruction& replaced, ArrayRef<Value*> arguments) {
  request.type = FunctionType::get(replaced.getType(),
                                   map_to_vector(arguments, [](const Value* each) { return each->getType(); }), false);
  Dispatcher& dispatcher = dispatchers_[request];
  if (dispatcher.function == nullptr) {
    dispatcher.function = &create_dispatcher(
        request.type, request.kind == Kind::pointer_call ? unknown_function : unknown_class, *replaced.getFunction());
    if (request.kind == Kind::pointer_call || request.kind == Kind::virtual_call)
      dispatcher.function->addFnAttr(dispatcher_attribute);
  }
  CallInst* const call = IRBuilder<>(&replaced).CreateCall(dispatcher.function, arguments);
  call->setMetadata(caught_metadata, replaced.getMetadata(caught_metadata));
  // A call that can be inlined needs a location.
  if (DISubprogram* scope = replaced.getFunction()->getSubprogram(); scope != nullptr && !call->getDebugLoc())
    call->setDebugLoc(DILocation::get(call->getContext(), 0, 0, scope));
  replace(replaced, call);
  return dispatcher;
}

void IndirectCalls::mark_addresses(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    const auto* const call = dyn_cast<CallInst>(&instruction);
    for (Use& operand : instruction.operands())
      if (isa<Constant>(operand) &&
          (call == nullptr || (!call->isCallee(&operand) && !call->isBundleOperand(&operand))))
        operand = with_markers(cast<Constant>(operand));
  }
}

/// Returns the constant with markers for its addresses, and puts markers in the variables that it points to.
Constant* IndirectCalls::with_markers(Constant* constant) {
  if (isa<ConstantData, BlockAddress>(constant) || seen_.contains(constant)) return constant;
  if (isa<Function>(constant)) {
    GlobalValue* original = host_.getNamedValue(constant->getName());
    if (original == nullptr) original = host_.getNamedValue(("\1" + constant->getName()).str());
    if (auto* function = dyn_cast_if_present<Function>(original)) return &marker_of(*function);
    return original != nullptr ? &marker_for(kernel_, {original->getName()}) : constant;
  }
  std::int64_t offset = 0;
  const Value* const base = constant->getType()->isPointerTy()
                                ? GetPointerBaseWithConstantOffset(constant, offset, kernel_.getDataLayout())
                                : constant;
  GlobalVariable* const original = importer_.source_of(*base);
  if (original != nullptr && is_vtable(*original)) {
    own_vtables_.insert(original);
    // Only dispatchers read a vtable, so its functions need no importing for its own sake.
    auto* const copy = cast<GlobalVariable>(const_cast<Value*>(base));
    copy->setInitializer(nullptr);
    copy->setLinkage(GlobalValue::ExternalLinkage);
    return &marker_for(kernel_, {original->getName(), static_cast<std::uint64_t>(offset)});
  }
  if (auto* variable = dyn_cast<GlobalVariable>(constant)) {
    seen_.insert(variable);
    if (original != nullptr && original->getName().starts_with("_ZTI")) {
      keep_only_name(*variable, original->getName());
      // Programs compare these by address too, so the copy that a vtable's entry got gives way.
      if (GlobalVariable* earlier = std::exchange(types_[original], variable); earlier != nullptr) {
        earlier->replaceAllUsesWith(variable);
        earlier->eraseFromParent();
      }
    } else if (variable->hasInitializer()) {
      variable->setInitializer(with_markers(variable->getInitializer()));
    }
    return variable;
  }
  const auto operands =
      map_to_vector(constant->operand_values(), [&](Value* operand) { return with_markers(cast<Constant>(operand)); });
  if (const auto* expression = dyn_cast<ConstantExpr>(constant)) return expression->getWithOperands(operands);
  if (auto* structure = dyn_cast<StructType>(constant->getType())) return ConstantStruct::get(structure, operands);
  if (auto* array = dyn_cast<ArrayType>(constant->getType())) return ConstantArray::get(array, operands);
  return isa<ConstantVector>(constant) ? ConstantVector::get(operands) : constant;
}

GlobalVariable& IndirectCalls::marker_of(Function& host_function) {
  own_functions_.insert(&host_function);
  GlobalVariable& marker = marker_for(kernel_, {host_function.getName()});
  // The optimiser takes any other global's address not to be null.
  if (host_function.hasExternalWeakLinkage()) marker.setLinkage(GlobalValue::ExternalWeakLinkage);
  // The lowest bit of a pointer to a member tells whether it is virtual.
  marker.setAlignment(std::min(host_function.getAlign().valueOrOne(), Align(2)));
  return marker;
}

/// `std::type_info` compares, orders and hashes by its name alone, which is its symbol without the prefix.
void IndirectCalls::keep_only_name(GlobalVariable& type_information, StringRef symbol) {
  const StringRef mangled = symbol.drop_front(std::strlen("_ZTI"));
  const std::string name = ("weft.type_name." + mangled).str();
  GlobalVariable* text = kernel_.getNamedGlobal(name);
  if (text == nullptr)
    text = IRBuilder<>(kernel_.getContext()).CreateGlobalString(mangled.split('.').first, name, 0, &kernel_);
  type_information.replaceInitializer(ConstantStruct::getAnon({Constant::getNullValue(text->getType()), text}));
  type_information.setConstant(true);
  type_information.setLinkage(GlobalValue::InternalLinkage);
}

/// IR does not say through which class `typeid` or a cast reads a vtable, and a large program has thousands.
bool IndirectCalls::is_too_wide(const Request& request) {
  constexpr std::size_t max_unrelated_vtables = 64;
  return request.kind == Kind::entry_read && request.class_type == nullptr &&
         host_callees_.vtables().size() > max_unrelated_vtables;
}

/// Whether the kernel makes the vtable's class, or makes, casts from or calls through a class of its hierarchy.
bool IndirectCalls::is_related(GlobalVariable& vtable) {
  if (own_vtables_.contains(&vtable) ||
      any_of(own_vtables_, [&](const GlobalVariable* own) { return share_a_base(*own, vtable); }))
    return true;
  for (const AddressPoint& point : address_points(vtable))
    for (const Request& request : make_first_range(dispatchers_))
      if (request.kind == Kind::dynamic_cast_ ? evaluate_dynamic_cast(point, request.source, request.target).has_value()
                                              : request.class_type != nullptr && point.has_type(request.class_type))
        return true;
  return false;
}

bool IndirectCalls::add_cases() {
  bool added = false;
  for (auto& [request, dispatcher] : dispatchers_) {
    if (request.kind == Kind::pointer_call) {
      for (Function* function : to_vector(own_functions_)) added |= try_function(dispatcher, *function);
      continue;
    }
    for (GlobalVariable* vtable : to_vector(concat<GlobalVariable* const>(own_vtables_, host_callees_.vtables()))) {
      if (dispatcher.tried.contains(vtable) || (is_too_wide(request) && !is_related(*vtable))) continue;
      dispatcher.tried.insert(vtable);
      for (const AddressPoint& point : address_points(*vtable)) add_vtable_case(request, dispatcher, point);
      added = true;
    }
  }
  return added;
}

bool IndirectCalls::try_function(Dispatcher& dispatcher, Function& host_function) {
  const FunctionType &wanted = *dispatcher.function->getFunctionType(), &given = *host_function.getFunctionType();
  if (given.isVarArg() || given.getReturnType() != wanted.getReturnType() ||
      given.params() != wanted.params().drop_front() || !dispatcher.tried.insert(&host_function).second)
    return false;
  add_call(dispatcher, marker_for(kernel_, {host_function.getName()}), host_function);
  return true;
}

void IndirectCalls::add_vtable_case(const Request& request, Dispatcher& dispatcher, const AddressPoint& point) {
  Function& function = *dispatcher.function;
  if (request.kind == Kind::member_read) return add_member_case(request, function, point);
  if (request.class_type != nullptr && !point.has_type(request.class_type)) return;
  const auto marker = [&]() -> GlobalVariable& { return marker_for(kernel_, {point.vtable->getName(), point.offset}); };

  if (request.kind == Kind::virtual_call) {
    Function* const callee = function_in(point.entry(request.distance));
    if (callee != nullptr && callee->getReturnType() == request.type->getReturnType() &&
        callee->getFunctionType()->params() == request.type->params().drop_front())
      add_call(dispatcher, marker(), *callee);
  } else if (request.kind == Kind::entry_read) {
    if (Constant* value = value_of_entry(point.entry(request.distance), request.type->getReturnType()))
      IRBuilder<>(&add_case(function, marker())).CreateRet(value);
  } else if (const std::optional<CastResult> cast = evaluate_dynamic_cast(point, request.source, request.target)) {
    IRBuilder<> builder(&add_case(function, marker()));
    builder.CreateRet(cast->succeeds
                          ? builder.CreateInBoundsPtrAdd(function.getArg(1), builder.getInt64(cast->adjustment))
                          : ConstantPointerNull::get(builder.getPtrTy()));
  }
}

/// Adds a case that returns the address of the virtual function at the distance in the second argument.
void IndirectCalls::add_member_case(const Request& request, Function& dispatcher, const AddressPoint& point) {
  SwitchInst* choice = nullptr;
  for (std::int64_t distance = 0; point.entry(distance) != nullptr; distance += 8) {
    Function* const member = function_in(point.entry(distance));
    if (member == nullptr || !may_be_member(point, distance, *member, request.class_type, request.member_type))
      continue;
    if (choice == nullptr)
      choice = IRBuilder<>(&add_case(dispatcher, marker_for(kernel_, {point.vtable->getName(), point.offset})))
                   .CreateSwitch(dispatcher.getArg(1), &default_case(dispatcher));
    IRBuilder<> builder(BasicBlock::Create(kernel_.getContext(), "", &dispatcher, &default_case(dispatcher)));
    builder.CreateRet(&marker_of(*member));
    choice->addCase(builder.getInt64(distance), builder.GetInsertBlock());
  }
}

void IndirectCalls::add_call(Dispatcher& dispatcher, GlobalVariable& marker, Function& host_function) {
  BasicBlock*& block = dispatcher.calls[&host_function];
  if (block != nullptr) return add_case(*dispatcher.function, marker, *block);
  block = &add_case(*dispatcher.function, marker);
  IRBuilder<> builder(block);
  forward_to(builder, callable(host_function, *dispatcher.function), 1);
}

/// Returns the kernel's copy of the function. One without a body gets a wrapper, in which its call can be recognised.
Function& IndirectCalls::callable(Function& host_function, Function& user) {
  Function& copy = importer_.declare(host_function);
  if (!lacks_body(copy)) return copy;
  Function& wrapper = *Function::Create(copy.getFunctionType(), GlobalValue::InternalLinkage, "weft.wrapper", kernel_);
  add_hidden_scope(wrapper, user);
  IRBuilder<> builder(BasicBlock::Create(kernel_.getContext(), "", &wrapper));
  forward_to(builder, copy, 0);
  recognise_(wrapper);
  return wrapper;
}

/// Returns the kernel's form of a vtable's entry, or null if the entry is not of the kind that is read.
Constant* IndirectCalls::value_of_entry(Constant* entry, Type* type) {
  if (entry == nullptr) return nullptr;
  if (type->isIntegerTy())
    return isa<GlobalValue>(entry) ? nullptr
                                   : ConstantFoldCastOperand(Instruction::PtrToInt, entry, type, host_.getDataLayout());
  if (Function* function = function_in(entry)) return &marker_of(*function);
  if (!isa<GlobalVariable>(entry)) return nullptr;
  GlobalVariable*& information = types_[entry];
  if (information != nullptr) return information;
  information =
      new GlobalVariable(kernel_, type, true, GlobalValue::InternalLinkage, nullptr, "weft.type." + entry->getName());
  keep_only_name(*information, entry->getName());
  return information;
}

}  // namespace weft::compiler
