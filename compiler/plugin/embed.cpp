#include "compiler/plugin/embed.hpp"

#include "compiler/driver/target_selection.hpp"
#include "compiler/frontend/import.hpp"
#include "compiler/ir/repeated_errors.hpp"
#include "compiler/link/program/saving.hpp"
#include "compiler/plugin/host_objects.hpp"
#include "compiler/plugin/launcher_names.hpp"
#include "compiler/plugin/launches.hpp"
#include "compiler/plugin/open_kernels.hpp"
#include "compiler/plugin/reporting.hpp"
#include "compiler/plugin/sample_kernel.hpp"
#include "compiler/plugin/stdpar/optional_kernels.hpp"

namespace weft::compiler {
namespace {

/// Returns the `abi::kernel` of a kernel that needs no other file.
GlobalVariable& define_finished_kernel(GlobalVariable& image, const CompiledKernel& compiled) {
  Module& host = *image.getParent();
  const SmallVector<Constant*> members = kernel_members(image, compiled);
  Constant* const value = ConstantStruct::getAnon(members);
  // Equal code may still name other variables.
  if (!members.back()->isNullValue())
    return *new GlobalVariable(host, value->getType(), false, GlobalValue::PrivateLinkage, value, "weft.kernel");
  const std::string name = ("weft.kernel." + image.getName().rsplit('.').second).str();
  GlobalVariable* const equal = host.getNamedGlobal(name);
  return equal != nullptr ? *equal : *define_once(host, name, value, false);
}

/// Erases what only kernels used, which the host would otherwise compile at -O0.
void erase_unused(SetVector<Function*> candidates) {
  while (!candidates.empty()) {
    Function* const function = candidates.pop_back_val();
    // Other members of a comdat may be in use, and the linker keeps or drops them all together.
    const Comdat* const group = function->getComdat();
    if (!function->isDiscardableIfUnused() || !function->use_empty() ||
        (group != nullptr && group->getUsers().size() > 1))
      continue;
    for (const CallBase* call : all<CallBase>(*function))
      if (Function* callee = callee_of(*call)) candidates.insert(callee);
    function->eraseFromParent();
  }
}

/// Puts an `abi::kernel` in the place of each call of the builtin.
void replace_launches(Module& host, ArrayRef<CallBase*> calls, ArrayRef<CompiledKernel> results, StringRef file_id) {
  SetVector<GlobalVariable*> builds;
  SampleKernel sample;
  unsigned unfinished = 0;
  for (auto [launch, compiled] : zip(calls, results)) {
    GlobalVariable* const image = is_open(compiled) ? nullptr : &embed_image(host, compiled);
    if (image != nullptr) sample.consider(compiled.kernel, *image);
    GlobalVariable* code = nullptr;
    if (is_unfinished(compiled)) {
      code = &leave_to_link_step(host, unfinished_kernel_symbol(file_id, unfinished++), compiled, image);
      builds.insert(code);
    } else {
      code = &define_finished_kernel(*image, compiled);
      builds.insert(image);
    }
    auto* const invoke = dyn_cast<InvokeInst>(launch);
    replace(invoke != nullptr ? *changeToCall(invoke) : *launch, code);
  }
  name_launchers_after_images(host, builds.getArrayRef());
  sample.announce();
}

void compile_and_save(Module& host, Function& builtin, const FileOptions& options, StringRef ir_folder) {
  // Uses are listed newest first, and errors should come in the order of the source.
  auto calls = map_to_vector(builtin.users(), [](User* user) { return cast<CallBase>(user); });
  std::ranges::reverse(calls);
  std::vector<CompiledKernel> results = compile_launches(host, calls, options, ir_folder);

  SetVector<Function*> entries;
  SmallVector<CallBase*> unfinished;
  RepeatedErrors repeated;
  for (auto [call, compiled] : zip(calls, results)) {
    if (is_optional(entry_of_launch(*call)) && !compile_time_diagnostics(compiled).errors.empty()) {
      compiled.diagnostics = compile_time_diagnostics(compiled);
      refuse_instead_of_failing(compiled, options.selected_targets());
    }
    report(repeated.remove_from(compile_time_diagnostics(compiled)), *call);
    entries.insert(&entry_of_launch(*call));
    if (is_unfinished(compiled)) unfinished.push_back(call);
  }
  // The calls are replaced last, so that a kernel which launches another is still diagnosed.
  replace_launches(host, calls, results, save_host_ir(host, options, unfinished));
  entries.insert(&builtin);
  // With -g the host's copies stay, so that a debugger knows the kernels' lines before the first launch loads their
  // code.
  if (!options.for_debugger) erase_unused(std::move(entries));
}

}  // namespace

bool embed_kernels(Module& host, const Options& options) {
  // Clang also runs the pass on an offloading device's code, and on IR that has been through it before.
  const Triple& triple = host.getTargetTriple();
  if ((!triple.isOSLinux() && !triple.isMacOSX() && !triple.isOSEmscripten()) || !saved_file_id(host).empty())
    return false;

  FileOptions file{.for_debugger = has_debug_information(host),
                   .host_never_unrolls = options.host_never_unrolls,
                   .wants_remarks = wants_remarks(host.getContext())};
  Function* const builtin = host.getFunction(kernel_builtin);
  if (builtin == nullptr) {
    save_host_ir(host, file, {});
    return true;
  }
  Expected<std::vector<SelectedTarget>> targets = select_targets(options.targets, triple, file.for_debugger);
  if (!targets) {
    host.getContext().emitError("weft: " + toString(targets.takeError()));
    return false;
  }
  file.set_targets(*targets);
  compile_and_save(host, *builtin, file, options.ir_folder);
  return true;
}

}  // namespace weft::compiler
