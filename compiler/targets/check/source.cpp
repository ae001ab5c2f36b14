#include "compiler/targets/check/source.hpp"

#include "compiler/convergence/returned_threads.hpp"
#include "compiler/frontend/recognise.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/long_double.hpp"
#include "compiler/ir/math_functions.hpp"
#include "compiler/ir/source_location.hpp"
#include "compiler/legalise/floats_as_bits.hpp"
#include "compiler/lower/reflection.hpp"
#include "compiler/lower/variables.hpp"
#include "compiler/targets/check/containers.hpp"
#include "compiler/targets/check/debugging.hpp"
#include "compiler/targets/check/hooks.hpp"
#include "contract/kernel.hpp"
#include "contract/programs/check.hpp"

namespace weft::compiler {
namespace {

/// The largest library function that is inlined, in instructions. Larger ones stay calls, so that code size stays
/// linear in the source.
constexpr std::size_t max_inlined = 300;

class Builder {
 public:
  Builder(const KernelInfo& info, Optimiser& optimiser) : info_(info), optimiser_(optimiser) {}

  /// Prepares the function and its callees.
  void prepare(Function& function) {
    if (function.isDeclaration() || !prepared_.insert({&function, false}).second) return;
    DISubprogram* const subprogram = function.getSubprogram();
    // Full debug information has no linkage name for a C function, or with -g1.
    if (subprogram != nullptr && subprogram->getLinkageName().empty())
      subprogram->replaceLinkageName(MDString::get(function.getContext(), function.getName()));
    const bool is_users = subprogram != nullptr && is_user_code(*subprogram, subprogram->getLinkageName());
    is_users ? declare_variables_plainly(function) : forget_variables(function);
    check_container_bounds(function);
    // Unlike SROA, mem2reg never turns a copy into loads of the padding.
    if (!is_users) optimiser_.run(function, "mem2reg");
    recognise_failures(function);
    image::Variant unused;
    fold_reflection(function, {.where = target::check}, unused);
    answer_whether_whole(function, info_.is_convergent);
    drop_uniformity_hints(function);
    // Without this, the branches that `weft::on` has ruled out would be compiled too.
    drop_dead_branches(function);
    for (const WeakVH& handle : to_vector_of<WeakVH>(all<CallInst>(function)))
      if (handle != nullptr) inline_if_small(*cast<CallInst>(handle));
    if (is_users) {
      drop_dead_branches(function);
      attribute_to_own_lines(function);
    } else {
      optimiser_.run(function, "mem2reg,instsimplify," + tidy_branches);
      prepared_[&function] = function.getInstructionCount() <= max_inlined && !function.isVarArg();
    }
  }

 private:
  void inline_if_small(CallInst& call) {
    Function* const callee = callee_of(call);
    if (callee == nullptr) return;
    prepare(*callee);
    InlineFunctionInfo info;
    if (prepared_.lookup(callee) && call.getFunctionType() == callee->getFunctionType())
      InlineFunction(call, info, false, nullptr, false);
  }

  const KernelInfo& info_;
  Optimiser& optimiser_;
  ValueMap<const Function*, bool> prepared_;  ///< true if it is small enough to inline
};

void fail_here(IRBuilderBase& builder, const Twine& what) {
  emit(
      builder, Builtin::fail,
      {builder.CreateGlobalString((what + " has no device code").str()), ConstantPointerNull::get(builder.getPtrTy())});
}

/// Whether the host's C library or the runtime defines the function. Those of `long double` count, since the legality
/// check has seen to it that they are from <cmath> or <complex>.
bool is_on_host(const Function& function) {
  const StringRef name = function.getName();
  if (contains_type(function.getFunctionType(), is_long_double) && !name.starts_with("_Z"))
    return name.ends_with("l") || name.ends_with("f128") || name.ends_with("c3") || name.starts_with("nexttoward");
  return find_math_function(name) || name.starts_with("weft.") || name.starts_with(image::check_hook_prefix);
}

void fail_where_illegal(Module& module) {
  for (Function& function : module) {
    for (CallInst* call : all<CallInst>(function)) {
      const Function* const callee = callee_of(*call);
      if (!call->isInlineAsm() && (callee == nullptr || !callee->isTargetIntrinsic())) continue;
      IRBuilder<> builder(call);
      fail_here(builder, "the host's assembly");
      replace(*call, call->getType()->isVoidTy() ? nullptr : PoisonValue::get(call->getType()));
    }
    if (!function.isDeclaration() || function.isIntrinsic() || is_on_host(function)) continue;
    IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", &function));
    fail_here(builder, "'" + demangle(function.getName()) + "'");
    builder.CreateUnreachable();
    function.setLinkage(GlobalValue::InternalLinkage);
  }
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (!variable.isDeclaration() || variable.getAddressSpace() == shared_space) continue;
    variable.replaceAllUsesWith(ConstantPointerNull::get(variable.getType()));
    variable.eraseFromParent();
  }
}

}  // namespace

void inline_library_calls(Module& module, const KernelInfo& info, Optimiser& optimiser) {
  Builder builder(info, optimiser);
  builder.prepare(entry_of(module));
  optimiser.run(module, "globaldce");
  bind_variables_through(module, info, [](IRBuilderBase& at) {
    return load_field(at, running_thread(at), offsetof(image::CheckThread, arguments), at.getPtrTy());
  });
}

void link_unoptimised(Module& module, Library& library, Optimiser& optimiser) {
  const auto keep_as_they_are = [&] {
    for (Function& function : module) {
      if (function.isDeclaration()) continue;
      for (const Attribute::AttrKind kind : {Attribute::NoInline, Attribute::OptimizeNone}) function.addFnAttr(kind);
      function.addFnAttr("frame-pointer", "all");
    }
  };
  keep_as_they_are();
  library.link_c_library(module, optimiser, [](const MathFunction&) { return true; });
  fail_where_illegal(module);
  keep_as_they_are();
  for (Function& function : module)
    for (LifetimeIntrinsic* mark : all<LifetimeIntrinsic>(function)) mark->eraseFromParent();
}

}  // namespace weft::compiler
