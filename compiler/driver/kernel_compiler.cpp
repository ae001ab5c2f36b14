#include "compiler/driver/kernel_compiler.hpp"

#include "compiler/analysis/target_support.hpp"
#include "compiler/driver/workspace.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/implicit_arguments.hpp"
#include "compiler/ir/profile.hpp"

#include <llvm/Support/Threading.h>

namespace weft::compiler {
namespace {

/// Build systems run many compilers at once, and more threads than this would mostly cost memory.
constexpr unsigned max_default_threads = 8;

unsigned thread_count() {
  if (llvm_has_options()) return 1;  // Debug output should come in order.
  unsigned chosen = 0;
  to_integer(StringRef(std::getenv("WEFT_COMPILE_THREADS")), chosen, 10);
  return chosen != 0 ? chosen : std::min(hardware_concurrency().compute_thread_count(), max_default_threads);
}

std::string describe(ArrayRef<SelectedTarget> targets) {
  std::string text;
  for (const SelectedTarget& each : targets)
    text += formatv("{0} {1} {2};", to_string(each.target.kind), join(each.chips, ","), each.is_required);
  return text;
}

/// Wraps variants in a kernel, for the cache. Its `argument_bytes` only has to be large enough for every resource.
image::Kernel kernel_of(Variants variants) {
  return {.name = "", .argument_bytes = UINT32_MAX, .variants = std::move(variants)};
}

void list_implicit_arguments(const KernelInfo& info, CompiledKernel& result) {
  result.tabled_addresses = info.tabled_addresses;
  for (const ImplicitArgument& argument : info.implicit_arguments) {
    image::ImplicitArgument& listed = result.kernel.implicit_arguments.emplace_back();
    listed.kind = argument.kind;
    listed.offset = argument.offset;
    listed.bytes = bytes_in_block(argument);
    if (argument.host_symbol.empty()) continue;
    listed.variable = result.variables.size() + result.host_objects.size();
    result.host_objects.push_back(argument);
  }
}

}  // namespace

KernelCompiler::KernelCompiler(std::vector<SelectedTarget> targets, Triple host, bool wants_remarks)
    : targets_(std::move(targets)),
      targets_key_(describe(targets_)),
      host_(std::move(host)),
      wants_remarks_(wants_remarks),
      cache_(!wants_remarks && !llvm_has_options()),
      jobs_(thread_count()) {}

void KernelCompiler::add(KernelSource source) {
  jobs_.add([this, &kernel_state = kernels_.emplace_back(std::move(source))] { start_kernel(kernel_state); });
}

void KernelCompiler::start_kernel(KernelState& kernel_state) {
  const KernelSource source = std::move(kernel_state.source);
  CompiledKernel& result = kernel_state.result;
  const std::string key = cache_.key({source.bitcode, source.debuggable, targets_key_});
  if (std::optional<image::Kernel> kept = cache_.find(key)) {
    result.kernel = std::move(*kept);
    return;
  }

  result.diagnostics.wants_remarks = wants_remarks_;
  Workspace workspace(host_, result.diagnostics.errors);
  const Specialised specialised = specialise(source.bitcode, targets_, workspace, result.diagnostics);
  const KernelInfo& info = specialised.info;
  copy_if(info.variables, std::back_inserter(result.variables), std::not_fn(&ProgramVariable::is_shared));
  result.kernel = {.name = info.name,
                   .argument_bytes = static_cast<std::uint32_t>(info.argument_bytes),
                   .argument_alignment = static_cast<std::uint32_t>(info.argument_alignment),
                   .variants = {},
                   .given_bytes = static_cast<std::uint32_t>(info.given_bytes),
                   .variable_count = static_cast<std::uint32_t>(result.variables.size())};
  list_implicit_arguments(info, result);
  result.kernel.host_access = info.host_access;
  for (const std::unique_ptr<Module>& version : specialised.modules)
    append_range(result.host_variables, load_facts<HostVariables>(*version).variables);
  result.may_gain_callees = info.may_gain_callees;
  // An image does not say which of the host's symbols it uses, so such a kernel is not cached whole.
  if (result.variables.empty() && result.host_objects.empty() && !result.may_gain_callees) kernel_state.key = key;

  std::map<const Module*, SharedInput> inputs;
  for (const Build& build : specialised.builds)
    start_build(build, source, inputs[build.portable], kernel_state.builds.emplace_back(build.selected, build.variant));
}

/// Takes the build's variants from the cache, or else queues a job to compile them. The key leaves out the portable
/// module's source lines, so a kernel that has only moved is still found.
void KernelCompiler::start_build(const Build& build, const KernelSource& source, SharedInput& portable,
                                 BuildState& state) {
  const Target& target = build.selected.target;
  if (build.portable == nullptr) return state.output.versions.push_back({build.variant});
  check_target_support(*build.portable, build.variant, state.output.diagnostics);
  if (!state.output.diagnostics.errors.empty()) return;

  TargetInput input{target, nullptr, load_facts<KernelInfo>(*build.portable), build.variant, build.devices};
  if (portable.fingerprint.empty()) portable.fingerprint = cache_.fingerprint(*build.portable);
  if (target.profile.calls == Calls::native) {
    input.info.stage = Stage::source;
    input.info.has_debug_information = !source.debuggable.empty();
    input.bitcode = std::make_shared<std::string>(source.debuggable.empty() ? source.bitcode : source.debuggable);
  } else if (target.describes_lines && !source.debuggable.empty()) {
    input.info.has_debug_information = true;
    input.bitcode = std::make_shared<std::string>(save_kernel(*build.portable));  // Its lines become part of the key.
  }
  const std::string key = cache_.key({portable.fingerprint, input.bitcode ? StringRef(*input.bitcode) : "",
                                      image::archive::write(build.variant), join(build.devices.chips, ","),
                                      utostr(build.devices.next_version)});
  if (std::optional<image::Kernel> kept = cache_.find(key)) {
    for (image::Variant& variant : kept->variants) state.output.versions.push_back({std::move(variant)});
    return;
  }

  if (input.bitcode == nullptr) {
    if (portable.bitcode == nullptr) portable.bitcode = std::make_shared<std::string>(save_kernel(*build.portable));
    input.bitcode = portable.bitcode;
  }
  state.key = key;
  state.output.diagnostics.wants_remarks = wants_remarks_;
  jobs_.add([this, input = std::move(input), &state] { compile_for_target(input, state.output, jobs_); });
}

Variants KernelCompiler::finish_build(BuildState& state, Diagnostics& diagnostics) const {
  TargetOutput& output = state.output;
  Variants variants;
  for (TargetOutput::Version& version : output.versions) {
    if (!version.problem.empty()) output.diagnostics.error(version.problem);
    append_range(output.llvm_errors, version.llvm_errors);
    variants.push_back(std::move(version.variant));
  }
  append_range(diagnostics.errors, output.llvm_errors);
  append_range(diagnostics.remarks, output.diagnostics.remarks);
  if (output.diagnostics.errors.empty()) {
    if (state.selected.target.arrange != nullptr) state.selected.target.arrange(variants);
    if (output.llvm_errors.empty()) cache_.store(state.key, kernel_of(variants));
    return variants;
  }

  Diagnostic why = output.diagnostics.errors.front();
  image::Variant refused;
  refused.target = state.common.target;
  refused.min_version = state.common.min_version;
  refused.subgroup_size = state.common.subgroup_size;
  refused.refusal = why.message + (why.line != 0 ? formatv(" ({0}:{1})", why.file, why.line).str() : "");
  why.message = "the kernel cannot be built for " + refused.target + ": " + why.message;
  if (state.selected.is_required) diagnostics.errors.push_back(std::move(why));
  return {refused};
}

std::vector<CompiledKernel> KernelCompiler::finish() {
  jobs_.wait();
  std::vector<CompiledKernel> results;
  for (KernelState& kernel_state : kernels_) {
    CompiledKernel& result = results.emplace_back(std::move(kernel_state.result));
    // Other versions of a target would only repeat its error.
    for (BuildState& state : kernel_state.builds)
      if (result.diagnostics.errors.empty())
        append_range(result.kernel.variants, finish_build(state, result.diagnostics));
    if (result.diagnostics.errors.empty()) cache_.store(kernel_state.key, result.kernel);
  }
  kernels_.clear();
  return results;
}

}  // namespace weft::compiler
