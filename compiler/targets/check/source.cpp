#include "compiler/targets/check/source.hpp"

#include "compiler/convergence/returned_threads.hpp"
#include "compiler/passes/allocations.hpp"
#include "compiler/passes/host_ir.hpp"
#include "compiler/passes/recognise.hpp"
#include "compiler/passes/reflection.hpp"
#include "compiler/targets/check/containers.hpp"
#include "compiler/targets/check/debugging.hpp"
#include "compiler/targets/check/hooks.hpp"

namespace weft::compiler {
namespace {

/// In instructions. Larger functions stay calls, so that code grows in step with its source.
constexpr std::size_t most_inlined = 300;

/// Without this, the branches that `weft::on` has ruled out would be compiled too.
void drop_dead_branches(Function& function) {
  for (BasicBlock& block : function) ConstantFoldTerminator(&block);
  removeUnreachableBlocks(function);
}

class Builder {
 public:
  Builder(Module& module, const KernelSource& source, Optimiser& optimiser)
      : module_(module), source_(source), optimiser_(optimiser), importer_(module) {
    importer_.keep_debug_records();
  }

  void run() {
    Function& entry = importer_.declare(source_.entry);
    define(entry);
    // Defining a function appends those whose addresses it takes, so this loop reaches them too.
    for (Function& function : module_)
      if (importer_.can_define(function) && !function.use_empty()) define(function);
    entry.setName(image::entry_symbol);
    entry.setLinkage(GlobalValue::ExternalLinkage);
    optimiser_.run(module_, "globaldce");
    bind_variables(source_.variables, importer_, [](IRBuilderBase& builder) {
      return load_field(builder, running_thread(builder), offsetof(image::CheckThread, arguments), builder.getPtrTy());
    });
  }

 private:
  void define(Function& function) {
    importer_.define(function);
    const bool is_users = source_.sources.is_users(function);
    is_users ? declare_variables_plainly(function) : forget_variables(function);
    strip_host_ir(function);
    recognise_kernel_library(function, *source_.entry.getParent());
    recognise_c_library(function);
    check_container_bounds(function);
    // Unlike SROA, this never turns a copy into loads of the padding.
    if (!is_users) optimiser_.run(function, "mem2reg");
    recognise_failures(function);
    fold_reflection(function, target::check, 0);
    answer_whether_whole(function, source_.is_convergent);
    drop_uniformity_hints(function);
    drop_dead_branches(function);

    for (const WeakVH& handle : to_vector_of<WeakVH>(all<CallInst>(function)))
      if (handle != nullptr) inline_if_small(*cast<CallInst>(handle));
    if (is_users) {
      drop_dead_branches(function);
      attribute_to_own_lines(function);
    } else {
      optimiser_.run(function, "mem2reg,instsimplify,simplifycfg<no-speculate-blocks>");
      if (function.getInstructionCount() <= most_inlined && !function.isVarArg()) inlinable_.insert(&function);
    }
  }

  void inline_if_small(CallInst& call) {
    Function* const callee = callee_of(call);
    if (callee == nullptr) return;
    if (importer_.can_define(*callee)) define(*callee);
    InlineFunctionInfo info;
    if (inlinable_.contains(callee) && call.getFunctionType() == callee->getFunctionType())
      InlineFunction(call, info, false, nullptr, false);
  }

  Module& module_;
  const KernelSource& source_;
  Optimiser& optimiser_;
  Importer importer_;
  SmallPtrSet<const Function*, 32> inlinable_;
};

void fail_here(IRBuilderBase& builder, const Twine& what) {
  emit(builder, Marker::fail,
       {builder.CreateGlobalString((what + " cannot run in a kernel").str()),
        ConstantPointerNull::get(builder.getPtrTy())});
}

/// The host's library has these, and the optimiser folds the calls that kernels make of its `long double` ones.
bool is_on_host(const Function& function) {
  StringRef name = function.getName();
  if (function.getReturnType()->isFloatingPointTy() && function.getReturnType()->getPrimitiveSizeInBits() > 64)
    return name.consume_back("l");
  return find_math_function(name) || name.starts_with("nexttoward") || name.starts_with("weft.") ||
         name.starts_with(image::check_hook_prefix);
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
    if (is_deallocation(function.getName())) {
      builder.CreateRetVoid();  // Nothing can have been allocated, so it is given null.
    } else {
      fail_here(builder, "'" + demangle(function.getName()) + "'");
      builder.CreateUnreachable();
    }
    function.setLinkage(GlobalValue::InternalLinkage);
  }
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (!variable.isDeclaration() || variable.getAddressSpace() == shared_space) continue;
    variable.replaceAllUsesWith(ConstantPointerNull::get(variable.getType()));
    variable.eraseFromParent();
  }
}

}  // namespace

void import_unoptimised(Module& module, const KernelSource& source, Library& library, Optimiser& optimiser) {
  Builder(module, source, optimiser).run();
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
