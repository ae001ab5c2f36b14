#include "compiler/driver/target_job.hpp"

#include "compiler/driver/workspace.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/kernel_file.hpp"
#include "compiler/ir/verifier.hpp"
#include "compiler/pipeline/pass.hpp"
#include "compiler/pipeline/runner.hpp"

#include <llvm/Bitcode/BitcodeReader.h>

namespace weft::compiler {
namespace {

void emit_version(Module& module, const Target& target, TargetOutput::Version& version) {
  expect_valid_kernel(module, target.profile.final_stage);
  if (Error error = target.emit(module, version.variant).moveInto(version.variant.code))
    version.problem = toString(std::move(error));
}

}  // namespace

void compile_for_target(const TargetInput& input, TargetOutput& output, Jobs& jobs) {
  const Target& target = input.target;
  const Triple host(input.info.host);
  Workspace workspace(host, output.llvm_errors);
  std::unique_ptr<Module> module = load_kernel(*input.bitcode, workspace.context);
  store_facts(*module, input.info);
  store_facts(*module, input.variant);
  store_facts(*module, input.devices);
  store_facts(*module, target.profile);

  const Versions modules = run_pipeline(target.pipeline(), std::move(module), workspace.library, output.diagnostics);
  for (const std::unique_ptr<Module>& each : modules) output.versions.push_back({load_facts<image::Variant>(*each)});
  for (const auto [each, version] : zip(modules, output.versions)) {
    if (is_finished(*each)) continue;
    if (!target.emits_in_parallel) {
      emit_version(*each, target, version);
      continue;
    }
    jobs.add([bitcode = save_kernel(*each), host, &target, &result = version] {
      Workspace own(host, result.llvm_errors);
      emit_version(*cantFail(parseBitcodeFile({bitcode, "kernel"}, own.context)), target, result);
    });
  }
}

}  // namespace weft::compiler
