#include "compiler/plugin/cuda/variables.hpp"

#include "compiler/frontend/cuda_source.hpp"
#include "compiler/frontend/cuda_variables.hpp"

#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace weft::compiler {
namespace {

/// The first priority that programs may use, so that their own constructors find the variables registered.
constexpr int constructor_priority = 101;

void report(const GlobalVariable& variable, StringRef problem) {
  variable.getContext().emitError("weft: the variable '" + demangle(variable.getName()) + "' " + problem);
}

bool points_to_data(const Constant& value) {
  if (const auto* variable = dyn_cast<GlobalVariable>(&value)) return !variable->getName().starts_with("_ZTV");
  return !isa<GlobalValue>(value) &&
         any_of(value.operand_values(), [](const Value* part) { return points_to_data(*cast<Constant>(part)); });
}

/// Clang fills a local array such as `{left, right}` from a constant, which cannot hold addresses that only a launch
/// knows. This stores the values instead.
void inline_constants_that_hold(Constant& address) {
  for (User* user : to_vector(address.users())) {
    auto* const holder = dyn_cast<GlobalVariable>(user);
    if (holder == nullptr && isa<Constant>(user)) inline_constants_that_hold(*cast<Constant>(user));
    if (holder == nullptr || !holder->isConstant() || !holder->hasPrivateLinkage()) continue;
    for (User* reader : make_early_inc_range(holder->users())) {
      auto* const copy = dyn_cast<MemCpyInst>(reader);
      if (copy == nullptr) continue;
      IRBuilder<>(copy).CreateAlignedStore(holder->getInitializer(), copy->getDest(), copy->getDestAlign());
      copy->eraseFromParent();
    }
  }
}

class Variables {
 public:
  explicit Variables(Module& host) : host_(host), builder_(host.getContext()) {}

  void prepare(GlobalVariable& variable, StringRef space) {
    variable.setAlignment(variable.getPointerAlignment(host_.getDataLayout()));
    inline_constants_that_hold(variable);
    const std::uint64_t bytes = host_.getDataLayout().getTypeAllocSize(variable.getValueType());
    if (space == "shared") return prepare_shared(variable, bytes);
    if (bytes == 0) return report(variable, "is declared without its size");
    if (variable.hasInitializer() && points_to_data(*variable.getInitializer()))
      return report(variable, "starts with an address, which a device cannot follow; set it with cudaMemcpyToSymbol");
    if (space == "managed") return prepare_managed(variable, bytes);
    mark_cuda_variable(variable, space == "constant" ? weft::space::constant : weft::space::global, bytes);
    if (variable.isDeclaration()) return;
    // The runtime keeps its state behind the value, as it does for a `global_variable`.
    variable.replaceInitializer(ConstantStruct::getAnon({padded(*variable.getInitializer(), bytes), null()}));
    variable.setAlignment(std::max(variable.getAlign().valueOrOne(), Align(8)));
    call_at_start("weft_cuda_register_variable", builder_.getVoidTy(), variable, bytes);
  }

 private:
  Constant* null() { return ConstantPointerNull::get(builder_.getPtrTy()); }

  Constant* padded(Constant& value, std::uint64_t bytes) {
    Type* const padding = ArrayType::get(builder_.getInt8Ty(), offsetToAlignment(bytes, Align(8)));
    return ConstantStruct::getAnon({&value, Constant::getNullValue(padding)}, true);
  }

  static void prepare_shared(GlobalVariable& variable, std::uint64_t bytes) {
    mark_cuda_variable(variable, weft::space::shared, variable.isDeclaration() ? 0 : bytes);
    if (!variable.isDeclaration()) return;
    variable.setInitializer(Constant::getNullValue(variable.getValueType()));
    variable.setLinkage(GlobalValue::InternalLinkage);
  }

  void prepare_managed(GlobalVariable& variable, std::uint64_t bytes) {
    auto* const pointer =
        new GlobalVariable(host_, builder_.getPtrTy(), false, variable.getLinkage(),
                           variable.isDeclaration() ? nullptr : null(), variable.getName() + ".managed");
    convertUsersOfConstantsToInstructions({&variable});
    DenseMap<Function*, Value*> addresses;
    for (Use& use : make_early_inc_range(variable.uses())) {
      auto* const user = dyn_cast<Instruction>(use.getUser());
      if (user == nullptr) return report(variable, "is managed, so its address is not a constant");
      Value*& address = addresses[user->getFunction()];
      BasicBlock& start = user->getFunction()->front();
      if (address == nullptr)
        address = IRBuilder<>(&start, start.getFirstNonPHIOrDbgOrAlloca()).CreateLoad(builder_.getPtrTy(), pointer);
      use = address;
    }
    if (!variable.isDeclaration())
      builder_.CreateStore(call_at_start("weft_cuda_manage_variable", builder_.getPtrTy(), variable, bytes), pointer);
  }

  Value* call_at_start(StringRef name, Type* result, GlobalVariable& variable, std::uint64_t bytes) {
    if (builder_.GetInsertBlock() == nullptr) {
      Function* const constructor = Function::Create(FunctionType::get(builder_.getVoidTy(), false),
                                                     GlobalValue::InternalLinkage, "weft.cuda.variables", host_);
      builder_.SetInsertPoint(
          ReturnInst::Create(host_.getContext(), BasicBlock::Create(host_.getContext(), "", constructor)));
      appendToGlobalCtors(host_, constructor, constructor_priority);
    }
    return builder_.CreateCall(host_.getOrInsertFunction(name, result, builder_.getPtrTy(), builder_.getInt64Ty()),
                               {&variable, builder_.getInt64(bytes)});
  }

  Module& host_;
  IRBuilder<> builder_;
};

}  // namespace

void prepare_cuda_variables(Module& host) {
  Variables variables(host);
  const auto is_qualified = [](GlobalVariable* each) {
    return each->getSection().starts_with(frontend::cuda_section_prefix);
  };
  for (GlobalVariable* variable : filter_to_vector(make_pointer_range(host.globals()), is_qualified)) {
    const StringRef space = variable->getSection().drop_front(frontend::cuda_section_prefix.size());
    variable->setSection("");
    variables.prepare(*variable, space);
  }
}

}  // namespace weft::compiler
