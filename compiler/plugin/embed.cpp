#include "compiler/plugin/embed.hpp"

#include "compiler/driver/kernel_compiler.hpp"
#include "compiler/driver/target_selection.hpp"
#include "compiler/frontend/ast/annotations.hpp"
#include "compiler/frontend/host_ir.hpp"
#include "compiler/frontend/import.hpp"
#include "compiler/ir/kernel_file.hpp"
#include "compiler/ir/repeated_errors.hpp"
#include "compiler/plugin/host_objects.hpp"
#include "compiler/plugin/launcher_names.hpp"
#include "compiler/plugin/reporting.hpp"
#include "compiler/plugin/sample_kernel.hpp"
#include "contract/kernel.hpp"

#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace weft::compiler {
namespace {

constexpr StringLiteral kernel_builtin = "_ZN4weft6detail7builtin6kernelEPFvPKvEmmPKcS3_m";

constexpr std::uint64_t max_argument_bytes = 32'000;

/// Marks the kernel as exported if the `kernel` builtin names it. The builtin's last three arguments are the name or
/// null, the parameters, and their number.
void name_export(const CallBase& builtin, CompiledKernel& compiled) {
  StringRef name, parameters;
  if (!getConstantStringInfo(builtin.getArgOperand(3), name)) return;
  image::Kernel& kernel = compiled.kernel;
  kernel.name = name;
  kernel.is_exported = true;
  kernel.parameters.resize(constant_argument(builtin, 5));
  if (!kernel.parameters.empty() && getConstantStringInfo(builtin.getArgOperand(4), parameters, false))
    std::memcpy(kernel.parameters.data(), parameters.data(), kernel.parameters.size() * sizeof(image::Parameter));
  if (!compiled.variables.empty() || !compiled.host_objects.empty())
    compiled.diagnostics.error("exported kernel " + kernel.name +
                               " uses a variable of the program, which a module does not have; pass a buffer");
}

/// What the front end has noted of the spans and views among the arguments.
std::vector<image::ArgumentRange> argument_ranges(Function& entry) {
  const StringRef encoded = annotation_of(entry, frontend::ranges_annotation);
  return encoded.empty() ? std::vector<image::ArgumentRange>() : image::decode(encoded).ranges;
}

/// Adds the kernel's image to the host module, and returns its `abi::kernel`.
GlobalVariable* embed(Module& host, const CompiledKernel& compiled) {
  const std::string bytes = image::encode(compiled.kernel);
  const std::string hash = toHex(BLAKE3::hash<16>(arrayRefFromStringRef(bytes)), true);
  LLVMContext& context = host.getContext();
  Constant* image = host.getNamedGlobal("weft.image." + hash);
  if (image == nullptr)
    image = define_once(host, "weft.image." + hash, ConstantDataArray::getString(context, bytes, false), true);
  Constant* const null = ConstantPointerNull::get(PointerType::getUnqual(context));
  Constant* const objects = list_host_objects(host, compiled);
  if (objects == nullptr) {
    GlobalVariable* const equal = host.getNamedGlobal("weft.kernel." + hash);
    return equal != nullptr
               ? equal
               : define_once(host, "weft.kernel." + hash, ConstantStruct::getAnon({image, null, null}), false);
  }
  // Equal code may still name other variables.
  Constant* const own = ConstantStruct::getAnon({image, null, objects});
  return new GlobalVariable(host, own->getType(), false, GlobalValue::PrivateLinkage, own, "weft.kernel");
}

GlobalVariable& image_of(GlobalVariable& kernel) {
  return *cast<GlobalVariable>(kernel.getInitializer()->getOperand(0));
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

/// Writes `<folder>/<source file's stem>.<number>.bc`.
void save_source(const KernelSource& source, StringRef folder, const Module& host, std::size_t number) {
  const std::string path = formatv("{0}/{1}.{2}.bc", folder, sys::path::stem(host.getSourceFileName()), number);
  Error error = errorCodeToError(sys::fs::create_directories(folder));
  if (!error)
    error = writeToOutput(path, [&](raw_ostream& out) {
      out << source.bitcode;
      return Error::success();
    });
  if (error) host.getContext().emitError("weft: cannot write " + path + ": " + toString(std::move(error)));
}

/// Returns one result for each launch.
std::vector<CompiledKernel> compile_kernels(Module& host, ArrayRef<CallBase*> launches,
                                            std::vector<SelectedTarget> targets, const Options& options) {
  const bool for_debugger = has_debug_information(host);
  CxxFrontEnd front_end(host, {for_debugger, options.host_never_unrolls});
  KernelCompiler compiler(std::move(targets), host.getTargetTriple(), wants_remarks(host.getContext()));
  const auto is_too_large = [](const CallBase* launch) { return constant_argument(*launch, 1) > max_argument_bytes; };
  for (const auto [number, launch] : enumerate(launches)) {
    if (is_too_large(launch)) continue;
    KernelSource source = front_end.import_kernel(*cast<Function>(launch->getArgOperand(0)),
                                                  constant_argument(*launch, 1), constant_argument(*launch, 2));
    if (!options.ir_folder.empty()) save_source(source, options.ir_folder, host, number);
    compiler.add(std::move(source));
  }
  std::vector<CompiledKernel> results = compiler.finish();
  for (const auto [number, launch] : enumerate(launches))
    if (is_too_large(launch))
      results.emplace(results.begin() + number)
          ->diagnostics.error(formatv("a kernel's arguments take {0} bytes, and the limit is {1}; put them in a buffer",
                                      constant_argument(*launch, 1), max_argument_bytes));
  return results;
}

}  // namespace

bool embed_kernels(Module& host, const Options& options) {
  Function* const builtin = host.getFunction(kernel_builtin);
  if (builtin == nullptr) return false;
  Expected<std::vector<SelectedTarget>> targets =
      select_targets(options.targets, host.getTargetTriple(), has_debug_information(host));
  if (!targets) {
    host.getContext().emitError("weft: " + toString(targets.takeError()));
    return false;
  }

  // Uses are listed newest first, and errors should come in the order of the source.
  auto calls = map_to_vector(builtin->users(), [](User* user) { return cast<CallBase>(user); });
  std::ranges::reverse(calls);
  std::vector<CompiledKernel> results = compile_kernels(host, calls, std::move(*targets), options);

  SetVector<Function*> entries;
  SmallVector<std::pair<CallBase*, GlobalVariable*>> launches;
  SampleKernel sample;
  RepeatedErrors repeated;
  for (auto [call, compiled] : zip(calls, results)) {
    auto* const entry = cast<Function>(call->getArgOperand(0));
    compiled.kernel.ranges = argument_ranges(*entry);
    name_export(*call, compiled);
    report(repeated.remove_from(compiled.diagnostics), *call);
    launches.emplace_back(call, embed(host, compiled));
    sample.consider(compiled.kernel, image_of(*launches.back().second));
    entries.insert(entry);
  }
  // The calls are replaced last, so that a kernel which launches another is still diagnosed.
  SetVector<GlobalVariable*> images;
  for (auto [call, code] : launches) {
    images.insert(&image_of(*code));
    if (auto* invoke = dyn_cast<InvokeInst>(call)) call = changeToCall(invoke);
    replace(*call, code);
  }
  name_launchers_after_images(host, images.getArrayRef());
  sample.announce();
  entries.insert(builtin);
  // With -g the host's copies stay, so that a debugger knows the kernels' lines before the first launch loads their
  // code.
  if (!has_debug_information(host)) erase_unused(std::move(entries));
  return true;
}

}  // namespace weft::compiler
