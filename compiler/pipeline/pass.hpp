// Makes plain functions into the steps of a pipeline. docs/internals/passes.md shows how to write one.
//
// A pass is named after its function, and its parameters say what it works with:
//
//   Function&, Module&                       the code
//   Optimiser&, Library&, Diagnostics&       the services of the thread that runs it
//   const T&                                 the module's facts of type T (ir/facts.hpp)
//   T&                                       the same facts, which are stored again afterwards
#pragma once

#include "compiler/ir/diagnostics.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/optimiser.hpp"
#include "compiler/link/library.hpp"
#include "contract/kernel.hpp"

#include <functional>

namespace weft::compiler {

struct PassServices {
  Optimiser& optimiser;
  Library& library;
  Diagnostics& diagnostics;
};

/// The versions of one kernel, best first.
using Versions = std::vector<std::unique_ptr<Module>>;

struct PipelineStep;
using Pipeline = std::vector<PipelineStep>;

struct PipelineStep {
  enum class Kind : std::uint8_t {
    pass,          ///< calls `run`
    llvm_passes,   ///< `name` lists them, as `opt -passes=` would
    sequence,      ///< runs `steps`
    condition,     ///< runs `steps` if `test` holds, and else `otherwise`
    multiversion,  ///< `split` replaces the module, and the rest of the pipeline runs on each version
  };

  PipelineStep(Kind kind, std::string name) : kind(kind), name(std::move(name)) {}
  /// Lets one pipeline be an item of another.
  PipelineStep(Pipeline steps) : kind(Kind::sequence), steps(std::move(steps)) {}

  Kind kind;
  std::string name;
  std::function<void(Module&, PassServices&)> run;
  bool (*test)(Module&, PassServices&) = nullptr;
  Versions (*split)(std::unique_ptr<Module>, PassServices&) = nullptr;
  Pipeline steps, otherwise;
};

/// Every pass that some pipeline names.
const std::map<std::string, PipelineStep, std::less<>>& registered_passes();

namespace pass_detail {

/// The argument for a parameter of type `Parameter`. This primary template is for facts.
template <class Parameter> class Provided {
 public:
  Provided(Module& module, PassServices& /*services*/) : module_(module), facts_(load_facts<Facts>(module)) {}
  Provided(const Provided&) = delete;
  Provided& operator=(const Provided&) = delete;
  ~Provided() {
    if constexpr (std::is_same_v<Parameter, Facts&>) store_facts(module_, facts_);
  }

  Parameter get(Function* /*function*/) { return facts_; }

 private:
  using Facts = std::remove_cvref_t<Parameter>;
  Module& module_;
  Facts facts_;
};

template <class Service>
  requires is_one_of<Service, Function, Module, Optimiser, Library, Diagnostics>::value
class Provided<Service&> {
 public:
  Provided(Module& module, PassServices& services) : module_(module), services_(services) {}

  Service& get(Function* function) {
    return *std::get<Service*>(
        std::tuple{function, &module_, &services_.optimiser, &services_.library, &services_.diagnostics});
  }

 private:
  Module& module_;
  PassServices& services_;
};

template <class Result, class... Parameters>
void call_on_each(Result (*pass)(Parameters...), ArrayRef<Function*> functions, Module& module,
                  PassServices& services) {
  [&](Provided<Parameters>&&... provided) {
    for (Function* function : functions) pass(provided.get(function)...);
  }(Provided<Parameters>(module, services)...);
}

template <class... Parameters> bool run_test(bool (*test)(Parameters...), Module& module, PassServices& services) {
  return test(Provided<Parameters>(module, services).get(&entry_of(module))...);
}

template <class... Parameters>
Versions split(Versions (*pass)(std::unique_ptr<Module>, Parameters...), std::unique_ptr<Module> module,
               PassServices& services) {
  static_assert((... && (std::is_const_v<std::remove_reference_t<Parameters>> ||
                         is_one_of<Parameters, Optimiser&, Library&, Diagnostics&>::value)),
                "a pass that makes versions changes the facts of each with update_facts");
  Module& original = *module;
  return pass(std::move(module), Provided<Parameters>(original, services).get(nullptr)...);
}

template <auto Pass> struct Named {};

/// Extracts the function's unqualified name from a type name such as "Named<&weft::compiler::make_reducible>".
std::string function_name(StringRef type_name);
template <auto Pass> std::string name_of() { return function_name(getTypeName<Named<Pass>>()); }

PipelineStep register_pass(std::string name, void (*run)(Module&, PassServices&));
PipelineStep register_pass(std::string name, Versions (*split)(std::unique_ptr<Module>, PassServices&));

template <auto Pass> void on_entry(Module& module, PassServices& services) {
  call_on_each(Pass, &entry_of(module), module, services);
}

template <auto Pass> void on_functions(Module& module, PassServices& services) {
  call_on_each(Pass, definitions_of(module), module, services);
}

template <auto Pass> Versions into_versions(std::unique_ptr<Module> module, PassServices& services) {
  return split(Pass, std::move(module), services);
}

}  // namespace pass_detail

/// Runs `Pass` once. If it takes a `Function&`, that is the entry.
template <auto Pass>
inline const PipelineStep kernel_pass =
    pass_detail::register_pass(pass_detail::name_of<Pass>(), pass_detail::on_entry<Pass>);

/// Runs `Pass` on the entry and on each function that stayed a call, callees first.
template <auto Pass>
inline const PipelineStep function_pass =
    pass_detail::register_pass(pass_detail::name_of<Pass>(), pass_detail::on_functions<Pass>);

/// A step that replaces the module with several versions. `Pass` takes the module as a `std::unique_ptr` and returns
/// `Versions`. Only such a pass may store a `MachineSpec`. A version whose `image::Variant` has a refusal or code skips
/// the rest of the pipeline.
template <auto Pass>
inline const PipelineStep multiversion =
    pass_detail::register_pass(pass_detail::name_of<Pass>(), pass_detail::into_versions<Pass>);

/// Runs `steps` if `Test` returns true, and else `otherwise`. `Test` takes parameters as a pass does. Neither branch
/// may contain a `multiversion` step.
template <auto Test> PipelineStep only_if(Pipeline steps, Pipeline otherwise = {}) {
  PipelineStep step(PipelineStep::Kind::condition, pass_detail::name_of<Test>());
  step.test = [](Module& module, PassServices& services) { return pass_detail::run_test(Test, module, services); };
  step.steps = std::move(steps);
  step.otherwise = std::move(otherwise);
  return step;
}

/// LLVM's module passes, as `opt -passes=` names them.
PipelineStep llvm_passes(std::string passes);
/// LLVM's function passes, all of which run on one function before the next.
PipelineStep llvm_function_passes(std::initializer_list<std::string> passes);

/// Records that the module has reached a stage, and stops the compiler if it breaks that stage's invariants.
PipelineStep verify(Stage stage);

/// Returns an empty module that records why the kernel cannot be compiled for this variant.
std::unique_ptr<Module> refused_version(LLVMContext& context, image::Variant variant, std::string reason);

Versions one_version(std::unique_ptr<Module> module);

}  // namespace weft::compiler
