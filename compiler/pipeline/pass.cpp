#include "compiler/pipeline/pass.hpp"

#include "compiler/ir/verifier.hpp"

namespace weft::compiler {
namespace {

using Kind = PipelineStep::Kind;

std::map<std::string, PipelineStep, std::less<>>& registry() {
  static std::map<std::string, PipelineStep, std::less<>> passes;
  return passes;
}

PipelineStep add_to_registry(PipelineStep step) {
  if (!registry().try_emplace(step.name, step).second)
    reportFatalInternalError("weft: two passes are called " + Twine(step.name));
  return step;
}

}  // namespace

const std::map<std::string, PipelineStep, std::less<>>& registered_passes() { return registry(); }

std::string pass_detail::function_name(StringRef type_name) {
  return type_name.substr(type_name.find_last_of(":&<") + 1).rtrim('>').str();
}

PipelineStep pass_detail::register_pass(std::string name, void (*run)(Module&, PassServices&)) {
  PipelineStep step(Kind::pass, std::move(name));
  step.run = run;
  return add_to_registry(std::move(step));
}

PipelineStep pass_detail::register_pass(std::string name, Versions (*split)(std::unique_ptr<Module>, PassServices&)) {
  PipelineStep step(Kind::multiversion, std::move(name));
  step.split = split;
  return add_to_registry(std::move(step));
}

PipelineStep llvm_passes(std::string passes) { return {Kind::llvm_passes, std::move(passes)}; }

PipelineStep llvm_function_passes(std::initializer_list<std::string> passes) {
  return llvm_passes("function(" + join(passes, ",") + ")");
}

PipelineStep verify(Stage stage) {
  PipelineStep step(Kind::pass, formatv("verify<{0}>", names_of(stage)[static_cast<int>(stage)]));
  step.run = [stage](Module& module, PassServices& /*services*/) {
    update_facts<KernelInfo>(module, [&](KernelInfo& info) { info.stage = stage; });
    expect_valid_kernel(module, stage);
  };
  return step;
}

std::unique_ptr<Module> refused_version(LLVMContext& context, image::Variant variant, std::string reason) {
  auto module = std::make_unique<Module>("refused", context);
  variant.refusal = std::move(reason);
  store_facts(*module, variant);
  return module;
}

Versions one_version(std::unique_ptr<Module> module) {
  Versions versions;
  versions.push_back(std::move(module));
  return versions;
}

}  // namespace weft::compiler
