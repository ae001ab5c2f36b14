#include "compiler/passes/optimiser.hpp"

#include <llvm/Passes/PassBuilder.h>

namespace weft::compiler {
namespace {

PipelineTuningOptions tuning(bool vectorise) {
  PipelineTuningOptions options;
  options.LoopVectorization = options.LoopInterleaving = options.SLPVectorization = vectorise;
  options.CallGraphProfile = false;
  return options;
}

}  // namespace

struct Optimiser::State {
  State(TargetMachine* machine, bool vectorise) : builder(machine, tuning(vectorise)) {
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }

  /// Weft's passes change the code without telling the managers, so no result outlives a run.
  void forget() {
    loops.clear();
    functions.clear();
    components.clear();
    modules.clear();
  }

  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder;
  StringMap<FunctionPassManager> parsed;
};

Optimiser::Optimiser(TargetMachine* machine, bool vectorise) : state_(std::make_unique<State>(machine, vectorise)) {}

Optimiser::~Optimiser() = default;

void Optimiser::run(Function& function, StringRef passes) {
  if (function.hasOptNone()) return;
  const auto [entry, is_new] = state_->parsed.try_emplace(passes);
  if (is_new) cantFail(state_->builder.parsePassPipeline(entry->second, passes));
  entry->second.run(function, state_->functions);
  state_->forget();
}

void Optimiser::run(Module& module, StringRef passes) {
  ModulePassManager manager;
  cantFail(state_->builder.parsePassPipeline(manager, passes));
  manager.run(module, state_->modules);
  state_->forget();
}

// Which branches become selects is each target's choice. So are jump threading and unswitching, which
// are safe around a barrier only where LLVM knows that branches diverge.
#define WEFT_CFG "simplifycfg<no-speculate-blocks>"
#define WEFT_COMBINE "instcombine<no-verify-fixpoint>"

void Optimiser::tidy(Function& function) { run(function, "sroa,early-cse," WEFT_CFG); }

void Optimiser::settle_constants(Function& function) { run(function, "sroa,sccp,early-cse," WEFT_CFG); }

void Optimiser::forward_stores(Function& function) { run(function, WEFT_COMBINE ",gvn<no-pre>," WEFT_CFG); }

void Optimiser::simplify(Module& module) {
  run(module, "globaldce,function(lower-expect," WEFT_COMBINE
              ",sroa,scalarizer<load-store>,early-cse<memssa>,sccp," WEFT_CFG "," WEFT_COMBINE
              ",memcpyopt,loop(loop-rotate,loop-deletion,loop-unroll-full),"
              "sroa,gvn<no-pre;no-load-pre>,sccp,correlated-propagation,lower-constant-intrinsics," WEFT_COMBINE
              ",dse,adce," WEFT_CFG "),globaldce");
}

void Optimiser::persist(Module& module) {
  run(module,
      "function(loop-mssa(licm<no-allowspeculation>),loop(indvars,loop-deletion,loop-unroll-full),constraint-"
      "elimination)");
  simplify(module);
}

}  // namespace weft::compiler
