#include "compiler/plugin/object_descriptors.hpp"

#include "compiler/frontend/local_statics.hpp"
#include "compiler/plugin/initialiser_thunks.hpp"

#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace weft::compiler {
namespace {

constexpr StringLiteral file_flag_name = "weft.file_initialised";

/// The layout of `image::HostObject`.
StructType* descriptor_type(LLVMContext& context) {
  Type *const pointer = PointerType::getUnqual(context), *const size = Type::getInt64Ty(context),
              *const flag = Type::getInt8Ty(context);
  return StructType::get(pointer, size, pointer, pointer, pointer, pointer, size, pointer, size, pointer, flag, flag,
                         flag);
}

void add_variables_in(Constant& constant, SetVector<GlobalVariable*>& found) {
  if (auto* variable = dyn_cast<GlobalVariable>(&constant)) {
    // The linker may drop a comdat, and nothing outside it may then name its local symbols.
    if (is_plain_data(*variable) && !variable->isThreadLocal() &&
        !(variable->hasLocalLinkage() && variable->hasComdat()))
      found.insert(variable);
  } else if (!isa<GlobalValue>(constant)) {
    for (Value* part : constant.operand_values())
      if (auto* inner = dyn_cast<Constant>(part)) add_variables_in(*inner, found);
  }
}

void add_functions_using(Value& value, SetVector<Function*>& found) {
  for (User* user : value.users()) {
    if (auto* instruction = dyn_cast<Instruction>(user)) {
      if (!isa<LoadInst>(instruction)) found.insert(instruction->getFunction());
    } else if (isa<ConstantExpr>(user)) {
      add_functions_using(*user, found);
    }
  }
}

/// Returns the globals that a variable's pointers are likely to point to: those in its initial value, and those whose
/// addresses are taken in a function that may assign to it.
SetVector<GlobalVariable*> likely_targets(GlobalValue& variable) {
  SetVector<GlobalVariable*> targets;
  if (auto* defined = dyn_cast<GlobalVariable>(&variable); defined != nullptr && defined->hasInitializer()) {
    add_variables_in(*defined->getInitializer(), targets);
    if (defined->isConstant()) return targets;
  }
  SetVector<Function*> writers;
  add_functions_using(variable, writers);
  SetVector<GlobalVariable*> named;
  for (Function* function : writers)
    for (Instruction& instruction : instructions(*function))
      for (Use& operand : instruction.operands())
        if (isa<Constant>(operand) && !isa<LoadInst>(instruction)) add_variables_in(*cast<Constant>(operand), named);
  for (GlobalVariable* each : named) {
    // A function that is never emitted may name a variable that nothing defines.
    if (!each->isDeclarationForLinker() ||
        any_of(writers, [](Function* writer) { return !writer->isDiscardableIfUnused(); }))
      targets.insert(each);
    // An aggregate is assigned by copying such a constant.
    if (each->isConstant() && each->hasInitializer()) add_variables_in(*each->getInitializer(), targets);
  }
  return targets;
}

/// Returns a byte that is set once the file's variables have been initialised.
GlobalVariable* file_initialised_flag(Module& host) {
  if (GlobalVariable* known = host.getNamedGlobal(file_flag_name)) return known;
  IRBuilder<> builder(host.getContext());
  auto* const flag = new GlobalVariable(host, builder.getInt8Ty(), false, GlobalValue::PrivateLinkage,
                                        builder.getInt8(0), file_flag_name);
  Function* const setter = Function::Create(FunctionType::get(builder.getVoidTy(), false), GlobalValue::InternalLinkage,
                                            file_flag_name + ".set", host);
  builder.SetInsertPoint(BasicBlock::Create(host.getContext(), "", setter));
  // The store is volatile so that the optimiser cannot make it the flag's initial value.
  builder.CreateStore(builder.getInt8(1), flag, true);
  builder.CreateRetVoid();
  constexpr int default_priority = 65535;
  appendToGlobalCtors(host, setter, default_priority);
  return flag;
}

}  // namespace

Constant* private_array(Module& host, ArrayRef<Constant*> items, const Twine& name) {
  if (items.empty()) return ConstantPointerNull::get(PointerType::getUnqual(host.getContext()));
  Constant* const array = ConstantArray::get(ArrayType::get(items.front()->getType(), items.size()), items);
  return new GlobalVariable(host, array->getType(), true, GlobalValue::PrivateLinkage, array, name);
}

GlobalVariable* ObjectDescriptors::add(GlobalValue& variable, std::uint64_t bytes, bool is_constant) {
  Object& object = objects_[&variable];
  if (object.descriptor == nullptr)
    object = {new GlobalVariable(host_, descriptor_type(host_.getContext()), false, GlobalValue::PrivateLinkage,
                                 nullptr, "weft.host_object"),
              bytes, is_constant};
  object.is_constant |= is_constant;
  return object.descriptor;
}

void ObjectDescriptors::finish() {
  const SmallVector<GlobalValue*> named_by_kernel(objects_.keys());
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows during the loop
  for (std::size_t i = 0; i < objects_.size(); ++i) {
    const auto [variable, object] = objects_.begin()[i];
    object.descriptor->setInitializer(describe(*variable, object, named_by_kernel));
  }
}

Constant* ObjectDescriptors::initialised_flag(GlobalValue& variable) {
  if (variable.getName().starts_with("_ZZ"))
    if (GlobalVariable* guard = host_.getNamedGlobal(guard_symbol_of(variable.getName()))) return guard;
  const auto* const defined = dyn_cast<GlobalVariable>(&variable);
  if (defined == nullptr || !defined->isConstant() || !defined->hasDefinitiveInitializer())
    return file_initialised_flag(host_);
  return private_array(host_, ConstantInt::get(Type::getInt8Ty(host_.getContext()), 1), "weft.initialised");
}

Constant* ObjectDescriptors::describe(GlobalValue& variable, Object object, ArrayRef<GlobalValue*> named_by_kernel) {
  IRBuilder<> builder(host_.getContext());
  Constant* const null = ConstantPointerNull::get(builder.getPtrTy());
  Constant* initialise = null;
  std::vector<image::PointerRun> runs;
  bool follows_twice = false;
  // Each of the kernel's versions has listed the variable.
  for (const HostVariable& listed : variables_) {
    if (listed.host_symbol != variable.getName()) continue;
    for (const image::PointerRun& run : listed.pointers)
      if (!is_contained(runs, run)) runs.push_back(run);
    follows_twice |= listed.follows_twice;
    if (listed.guard.empty()) continue;
    if (Function* thunk = initialiser_thunk(host_, listed.guard)) {
      initialise = thunk;
    } else {
      host_.getContext().emitError("weft: cannot find the initialiser of '" +
                                   demangle(guarded_symbol_of(listed.guard)) + "', which a kernel reads");
    }
  }
  std::ranges::sort(runs, {}, [](const image::PointerRun& run) {
    return std::tuple(run.offset, run.use, run.stride, run.count, run.is_speculative, run.is_second_step);
  });
  const auto run_values = map_to_vector(runs, [&](const image::PointerRun& run) {
    return ConstantStruct::getAnon({builder.getInt64(run.offset), builder.getInt64(run.stride),
                                    builder.getInt64(run.count), builder.getInt8(static_cast<std::uint8_t>(run.use)),
                                    builder.getInt8(run.is_speculative ? 1 : 0),
                                    builder.getInt8(run.is_second_step ? 1 : 0)});
  });

  const DataLayout& layout = host_.getDataLayout();
  SetVector<Constant*> targets;
  if (!runs.empty()) {
    for (GlobalValue* other : named_by_kernel) targets.insert(objects_[other].descriptor);
    for (GlobalVariable* other : likely_targets(variable))
      targets.insert(add(*other, layout.getTypeAllocSize(other->getValueType()), is_const(*other)));
  }
  Constant* const initialised = object.is_constant ? initialised_flag(variable) : null;
  const std::string name = variable.getName().starts_with(".str") ? "a string literal" : demangle(variable.getName());
  return ConstantStruct::get(
      descriptor_type(host_.getContext()),
      {&variable, builder.getInt64(object.bytes), builder.CreateGlobalString(name, "weft.name", 0, &host_), initialised,
       initialise, private_array(host_, run_values, "weft.pointers"), builder.getInt64(runs.size()),
       private_array(host_, targets.getArrayRef(), "weft.targets"), builder.getInt64(targets.size()), null,
       builder.getInt8(pointers_in(variable.getValueType(), layout).empty() ? 0 : 1),
       builder.getInt8(follows_twice ? 1 : 0), builder.getInt8(initialised->getName() == file_flag_name ? 1 : 0)});
}

}  // namespace weft::compiler
