#include "compiler/plugin/launches.hpp"

#include "compiler/frontend/ast/annotations.hpp"
#include "compiler/frontend/host_ir.hpp"
#include "compiler/frontend/import.hpp"
#include "compiler/ir/kernel_file.hpp"
#include "compiler/plugin/host_objects.hpp"
#include "contract/kernel.hpp"

#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace weft::compiler {
namespace {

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

}  // namespace

std::vector<CompiledKernel> compile_launches(Module& host, ArrayRef<CallBase*> launches, const FileOptions& options,
                                             StringRef ir_folder) {
  CxxFrontEnd front_end(host, {options.for_debugger, options.host_never_unrolls});
  KernelCompiler compiler(options.selected_targets(), host.getTargetTriple(), options.wants_remarks);
  const auto is_too_large = [](const CallBase* launch) { return constant_argument(*launch, 1) > max_argument_bytes; };
  for (const auto [number, launch] : enumerate(launches)) {
    if (is_too_large(launch)) continue;
    KernelSource source =
        front_end.import_kernel(entry_of_launch(*launch), constant_argument(*launch, 1), constant_argument(*launch, 2));
    if (!ir_folder.empty()) save_source(source, ir_folder, host, number);
    compiler.add(std::move(source));
  }
  std::vector<CompiledKernel> results = compiler.finish();
  for (const auto [number, launch] : enumerate(launches)) {
    if (is_too_large(launch))
      results.emplace(results.begin() + number)
          ->diagnostics.error(formatv("a kernel's arguments take {0} bytes, and the limit is {1}; put them in a buffer",
                                      constant_argument(*launch, 1), max_argument_bytes));
    results[number].kernel.ranges = argument_ranges(entry_of_launch(*launch));
    name_export(*launch, results[number]);
  }
  return results;
}

GlobalVariable& embed_image(Module& host, const CompiledKernel& compiled) {
  const std::string bytes = image::encode(compiled.kernel);
  const std::string name = "weft.image." + toHex(BLAKE3::hash<16>(arrayRefFromStringRef(bytes)), true);
  if (GlobalVariable* equal = host.getNamedGlobal(name)) return *equal;
  return *define_once(host, name, ConstantDataArray::getString(host.getContext(), bytes, false), true);
}

SmallVector<Constant*> kernel_members(GlobalVariable& image, const CompiledKernel& compiled) {
  Constant* const null = Constant::getNullValue(image.getType());
  Constant* const objects = list_host_objects(*image.getParent(), compiled);
  return {&image, null, objects != nullptr ? objects : null};
}

GlobalVariable& define_kernel_symbol(Module& host, StringRef symbol, ArrayRef<Constant*> members,
                                     GlobalValue::LinkageTypes linkage) {
  Constant* const value = ConstantStruct::getAnon(members);
  auto& kernel = *new GlobalVariable(host, value->getType(), false, linkage, value, symbol);
  kernel.setVisibility(GlobalValue::HiddenVisibility);
  return kernel;
}

}  // namespace weft::compiler
