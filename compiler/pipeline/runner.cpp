#include "compiler/pipeline/runner.hpp"

#include "compiler/emit/machine.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/optimiser.hpp"
#include "compiler/ir/verifier.hpp"
#include "contract/kernel.hpp"

#include <llvm/IR/PrintPasses.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Support/CommandLine.h>

namespace weft::compiler {
namespace {

using Kind = PipelineStep::Kind;
using Steps = SmallVector<const PipelineStep*, 64>;

cl::opt<bool> verify_each("weft-verify-each", cl::desc("Run LLVM's verifier after each of Weft's passes"));

void flatten(const Pipeline& pipeline, Steps& steps) {
  for (const PipelineStep& step : pipeline)
    step.kind == Kind::sequence ? flatten(step.steps, steps) : steps.push_back(&step);
}

/// A pass whose name is set at run time. LLVM's own adaptor takes the name from the pass's type, which all of Weft's
/// passes share.
class NamedPass final : public llvm::detail::PassConcept<Module, ModuleAnalysisManager> {
 public:
  using Body = unique_function<PreservedAnalyses(Module&, ModuleAnalysisManager&)>;

  NamedPass(StringRef name, Body body) : name_(name), body_(std::move(body)) {}

  PreservedAnalyses run(Module& module, ModuleAnalysisManager& analyses) override { return body_(module, analyses); }
  void printPipeline(raw_ostream& out, function_ref<StringRef(StringRef)> /*rename*/) override { out << name_; }
  StringRef name() const override { return name_; }
  bool isRequired() const override { return false; }

 private:
  StringRef name_;
  Body body_;
};

class PassList : public ModulePassManager {
 public:
  void add(StringRef name, NamedPass::Body body) {
    Passes.push_back(std::make_unique<NamedPass>(name, std::move(body)));
  }
};

/// A run of pipeline steps without a `multiversion`, which therefore all use one target machine.
class Segment {
 public:
  Segment(const MachineSpec& spec, PassServices& services)
      : services_(services), llvm_passes_(Machine::get(spec).back_end(), spec.vectorises, &callbacks_) {
    callbacks_.registerShouldRunOptionalPassCallback(
        [this](StringRef /*pass*/, const Any& /*unit*/) { return services_.diagnostics.errors.empty(); });
    printer_.registerCallbacks(callbacks_);
  }

  void run(ArrayRef<const PipelineStep*> steps, Module& module) {
    PassList passes = build(steps);
    llvm_passes_.run(module, passes);
  }

 private:
  PassList build(const Pipeline& pipeline) {
    Steps steps;
    flatten(pipeline, steps);
    return build(steps);
  }

  PassList build(ArrayRef<const PipelineStep*> steps) {
    PassList passes;
    for (const PipelineStep* step : steps) {
      if (step->kind == Kind::llvm_passes) {
        cantFail(llvm_passes_.append(passes, step->name));
        continue;
      }
      callbacks_.addClassToPassName(step->name, step->name);
      passes.add(step->name, [this, step](Module& module, ModuleAnalysisManager& analyses) {
        if (step->kind == Kind::condition)
          return build(step->test(module, services_) ? step->steps : step->otherwise).run(module, analyses);
        step->run(module, services_);
        if (bool has_flawed_lines = false; verify_each && verifyModule(module, nullptr, &has_flawed_lines))
          expect_valid_kernel(module, load_facts<KernelInfo>(module).stage);
        return PreservedAnalyses::none();
      });
    }
    return passes;
  }

  PassServices& services_;
  PassInstrumentationCallbacks callbacks_;
  PrintIRInstrumentation printer_;
  Optimiser llvm_passes_;
};

void run_steps(ArrayRef<const PipelineStep*> steps, std::unique_ptr<Module> module, Library& library,
               Diagnostics& diagnostics, Versions& results) {
  const auto spec = load_facts<MachineSpec>(*module);
  PassServices services{Machine::get(spec).optimiser(), library, diagnostics};
  const auto segment = steps.take_until([](const PipelineStep* step) { return step->kind == Kind::multiversion; });
  if (!segment.empty()) Segment(spec, services).run(segment, *module);
  if (!diagnostics.errors.empty()) return;
  if (segment.size() == steps.size()) return results.push_back(std::move(module));

  const PipelineStep& fork = *steps[segment.size()];
  if (shouldPrintBeforePass(fork.name)) dbgs() << "; *** IR Dump Before " << fork.name << " ***\n" << *module;
  for (std::unique_ptr<Module>& version : fork.split(std::move(module), services)) {
    if (shouldPrintAfterPass(fork.name)) dbgs() << "; *** IR Dump After " << fork.name << " ***\n" << *version;
    if (is_finished(*version)) {
      results.push_back(std::move(version));
    } else {
      run_steps(steps.drop_front(segment.size() + 1), std::move(version), library, diagnostics, results);
    }
  }
}

/// The text up to the first comma outside brackets.
StringRef first_item(StringRef text) {
  int depth = 0;
  return text.take_until([&](char next) {
    depth += StringRef("(<").contains(next) - StringRef(")>").contains(next);
    return next == ',' && depth == 0;
  });
}

}  // namespace

Versions run_pipeline(const Pipeline& pipeline, std::unique_ptr<Module> module, Library& library,
                      Diagnostics& diagnostics) {
  Steps steps;
  flatten(pipeline, steps);
  Versions results;
  run_steps(steps, std::move(module), library, diagnostics, results);
  if (!diagnostics.errors.empty()) results.clear();
  return results;
}

bool is_finished(const Module& version) {
  const auto variant = load_facts<image::Variant>(version);
  return !variant.refusal.empty() || !variant.code.empty();
}

Expected<Pipeline> parse_pipeline(StringRef text) {
  Pipeline pipeline;
  while (!text.empty()) {
    const StringRef name = first_item(text);
    text = text.substr(name.size() + 1);
    if (const auto own = registered_passes().find(name); own != registered_passes().end()) {
      pipeline.push_back(own->second);
      continue;
    }
    ModulePassManager unused;
    if (Error error = Optimiser().append(unused, name)) return error;
    pipeline.push_back(llvm_passes(name.str()));
  }
  return pipeline;
}

void print_pipeline(const Pipeline& pipeline, raw_ostream& out, unsigned depth) {
  for (const PipelineStep& step : pipeline) {
    const bool nests = step.kind == Kind::condition;
    if (step.kind != Kind::sequence) out.indent(2 * depth) << (nests ? "if " : "") << step.name << "\n";
    print_pipeline(step.steps, out, depth + (nests ? 1 : 0));
    if (!step.otherwise.empty()) out.indent(2 * depth) << "else\n";
    print_pipeline(step.otherwise, out, depth + 1);
  }
}

}  // namespace weft::compiler
