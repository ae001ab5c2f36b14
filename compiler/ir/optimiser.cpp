#include "compiler/ir/optimiser.hpp"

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
  State(TargetMachine* machine, bool vectorise, PassInstrumentationCallbacks* instrumentation)
      : builder(machine, tuning(vectorise), std::nullopt, instrumentation) {
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }

  /// The caller may change the code without telling the managers, so no result outlives a run.
  void clear_analyses() {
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

Optimiser::Optimiser(TargetMachine* machine, bool vectorise, PassInstrumentationCallbacks* instrumentation)
    : state_(std::make_unique<State>(machine, vectorise, instrumentation)) {}

Optimiser::~Optimiser() = default;

void Optimiser::run(Function& function, StringRef passes) {
  if (function.hasOptNone()) return;
  const auto [entry, is_new] = state_->parsed.try_emplace(passes);
  if (is_new) cantFail(state_->builder.parsePassPipeline(entry->second, passes));
  entry->second.run(function, state_->functions);
  state_->clear_analyses();
}

void Optimiser::run(Module& module, StringRef passes) {
  ModulePassManager manager;
  cantFail(append(manager, passes));
  run(module, manager);
}

Error Optimiser::append(ModulePassManager& manager, StringRef passes) {
  return state_->builder.parsePassPipeline(manager, passes);
}

void Optimiser::run(Module& module, ModulePassManager& manager) {
  manager.run(module, state_->modules);
  state_->clear_analyses();
}

void Optimiser::tidy(Function& function) { run(function, "sroa,early-cse," + tidy_branches); }

void Optimiser::settle_constants(Function& function) { run(function, "sroa,sccp,early-cse," + tidy_branches); }

void Optimiser::forward_stores(Function& function) { run(function, combine + ",gvn<no-pre>," + tidy_branches); }

}  // namespace weft::compiler
