#include "compiler/frontend/host_callees.hpp"

#include "compiler/frontend/vtables.hpp"
#include "compiler/ir/source_location.hpp"

namespace weft::compiler {
namespace {

/// Whether the program can get hold of the address through this use.
bool exposes_address(const Use& use) {
  const User* const user = use.getUser();
  if (const auto* call = dyn_cast<CallBase>(user))
    return !call->isCallee(&use) && !callee_name(*call).starts_with("__cxa_") &&
           !callee_name(*call).starts_with("_ZN4weft6detail7builtin");
  if (const auto* variable = dyn_cast<GlobalVariable>(user))
    return !is_vtable(*variable) && !variable->getName().starts_with("llvm.");
  if (isa<Function, GlobalIFunc, BlockAddress>(user)) return false;
  return !isa<Constant>(user) || any_of(user->uses(), exposes_address);
}

/// Adds the standard library's functions that the host calls on a variable, such as a `std::function`'s constructor.
void add_library_calls_on(const Value& address, SetVector<const Constant*>& functions) {
  for (const User* user : address.users()) {
    if (isa<GEPOperator>(user)) add_library_calls_on(*user, functions);
    const auto* const call = dyn_cast<CallBase>(user);
    if (call != nullptr && !call->arg_empty() && call->getArgOperand(0) == &address &&
        is_of_standard_library(callee_name(*call)))
      functions.insert(callee_of(*call));
  }
}

/// Returns all the functions and constants that the module's kernels name, directly or not, and the library's functions
/// that may fill in the variables among them.
SetVector<const Constant*> reached_by_kernels(Module& host) {
  SetVector<const Constant*> reached;
  for (const Function& function : host)
    if (function.getName().starts_with("_ZN4weft6detail5entryI")) reached.insert(&function);
  const auto add_operands = [&](const User& user) {
    for (const Value* operand : user.operand_values())
      if (isa_and_present<Constant>(operand) && !isa<ConstantData>(operand)) reached.insert(cast<Constant>(operand));
  };
  for (std::size_t next = 0; next < reached.size(); ++next) {
    add_operands(*reached[next]);
    if (const auto* variable = dyn_cast<GlobalVariable>(reached[next]); variable != nullptr && !variable->isConstant())
      add_library_calls_on(*variable, reached);
    if (const auto* function = dyn_cast<Function>(reached[next])) for_each(instructions(*function), add_operands);
  }
  return reached;
}

bool is_abstract(GlobalVariable& vtable) {
  for (const AddressPoint& point : address_points(vtable))
    for (std::int64_t distance = 0; const Constant* entry = point.entry(distance); distance += 8)
      if (entry->getName() == "__cxa_pure_virtual") return true;
  return false;
}

/// Whether the call and the function take references in the same places, and to objects of the same sizes.
bool agree_on_references(const CallInst& call, const Function& function) {
  // A pointer to a member may have been converted to another class, and Clang calls through it by way of a phi.
  const bool may_be_member = isa<PHINode>(call.getCalledOperand());
  for (const Argument& parameter : function.args()) {
    // An object that is passed or returned in memory only looks like a pointer.
    if (call.isByValArgument(parameter.getArgNo()) != parameter.hasByValAttr() ||
        call.paramHasAttr(parameter.getArgNo(), Attribute::StructRet) != parameter.hasStructRetAttr())
      return false;
    const std::uint64_t given = call.getAttributes().getParamDereferenceableBytes(parameter.getArgNo());
    const std::uint64_t taken = parameter.getDereferenceableBytes();
    if (given != 0 && taken == 0 && !parameter.hasNonNullAttr()) return false;
    // The least size, one byte, is what Clang assumes of a class that is incomplete in a file.
    if (given > 1 && taken > 1 && given != taken && !may_be_member) return false;
  }
  return true;
}

}  // namespace

void HostCallees::search() {
  if (std::exchange(has_searched_, true)) return;
  const SetVector<const Constant*> reached = reached_by_kernels(host_);
  const auto may_be_passed = [&](const GlobalValue& value) {
    // Programs do pass the addresses of the standard library's free functions, such as std::sin for float.
    return shares_heap_ || !is_of_standard_library(value.getName()) || value.getName().starts_with("_ZSt") ||
           reached.contains(&value);
  };
  for (Function& function : host_)
    if (may_be_passed(function) && !is_weft_internal(function.getName()) && any_of(function.uses(), exposes_address))
      functions_.push_back(&function);
  for (GlobalVariable& variable : host_.globals())
    if (variable.getName().starts_with("_ZTV") && may_be_passed(variable) && !is_abstract(variable))
      vtables_.push_back(&variable);
}

SmallVector<Function*> HostCallees::functions_for(const CallInst& call) {
  search();
  return filter_to_vector(functions_, [&](const Function* function) {
    return function->getFunctionType() == call.getFunctionType() && agree_on_references(call, *function);
  });
}

ArrayRef<GlobalVariable*> HostCallees::vtables() {
  search();
  return vtables_;
}

}  // namespace weft::compiler
