#include "compiler/plugin/embed.hpp"

#include "compiler/frontend/annotations.hpp"
#include "compiler/passes/host_ir.hpp"
#include "compiler/plugin/launcher_names.hpp"
#include "compiler/plugin/sample_kernel.hpp"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/Support/BLAKE3.h>

namespace weft::compiler {
namespace {

constexpr StringLiteral kernel_marker = "_ZN4weft6detail6marker6kernelEPFvPKvEmmPKcS3_m";

GlobalVariable* define_once(Module& host, const Twine& name, Constant* value, bool constant) {
  auto* variable = new GlobalVariable(host, value->getType(), constant, GlobalValue::LinkOnceODRLinkage, value, name);
  variable->setVisibility(GlobalValue::HiddenVisibility);
  variable->setAlignment(Align(8));
  if (host.getTargetTriple().supportsCOMDAT()) variable->setComdat(host.getOrInsertComdat(variable->getName()));
  GlobalValue::SanitizerMetadata unchecked;
  unchecked.NoAddress = unchecked.NoHWAddress = true;
  variable->setSanitizerMetadata(unchecked);
  return variable;
}

/// The variable's initial value, with the runtime's pointer behind it.
GlobalVariable* storage_of(GlobalVariable& variable) {
  if (!variable.isConstant()) return &variable;
  Module& host = *variable.getParent();
  const std::string name = ("weft.constant." + variable.getName()).str();
  if (GlobalVariable* known = host.getNamedGlobal(name)) return known;
  Constant* const null = ConstantPointerNull::get(PointerType::getUnqual(host.getContext()));
  Constant* const value = ConstantStruct::getAnon({variable.getInitializer(), null});
  if (!variable.hasLocalLinkage()) return define_once(host, name, value, false);
  return new GlobalVariable(host, value->getType(), false, GlobalValue::PrivateLinkage, value, name);
}

/// An array of `abi::variable`.
Constant* list_variables(Module& host, ArrayRef<ProgramVariable> variables) {
  const auto entries = map_to_vector(variables, [&](const ProgramVariable& variable) {
    return ConstantStruct::getAnon(
        {storage_of(*variable.on_host), ConstantInt::get(Type::getInt64Ty(host.getContext()), variable.bytes)});
  });
  Constant* const array = ConstantArray::get(ArrayType::get(entries.front()->getType(), entries.size()), entries);
  return new GlobalVariable(host, array->getType(), true, GlobalValue::PrivateLinkage, array, "weft.variables");
}

/// Takes what the marker has behind the block's alignment: a name or null, the parameters, and their number.
void name_export(const CallBase& marker, CompiledKernel& compiled) {
  StringRef name, parameters;
  if (!getConstantStringInfo(marker.getArgOperand(3), name)) return;
  image::Kernel& kernel = compiled.kernel;
  kernel.name = name;
  kernel.is_exported = true;
  kernel.parameters.resize(constant_argument(marker, 5));
  if (!kernel.parameters.empty() && getConstantStringInfo(marker.getArgOperand(4), parameters, false))
    std::memcpy(kernel.parameters.data(), parameters.data(), kernel.parameters.size() * sizeof(image::Parameter));
  if (!compiled.variables.empty())
    compiled.errors.push_back({"exported kernel " + kernel.name +
                                   " uses a variable of the program, which a module does not have; pass a buffer",
                               nullptr});
}

/// What the front end has noted of the spans and views among the arguments.
std::vector<image::ArgumentRange> argument_ranges(Function& entry) {
  const StringRef encoded = annotation_of(entry, frontend::ranges_annotation);
  return encoded.empty() ? std::vector<image::ArgumentRange>() : image::decode(encoded).ranges;
}

/// Gives the `abi::kernel`.
GlobalVariable* embed(Module& host, const CompiledKernel& compiled) {
  const std::string bytes = image::encode(compiled.kernel);
  const std::string hash = toHex(BLAKE3::hash<16>(arrayRefFromStringRef(bytes)), true);
  LLVMContext& context = host.getContext();
  Constant* image = host.getNamedGlobal("weft.image." + hash);
  if (image == nullptr)
    image = define_once(host, "weft.image." + hash, ConstantDataArray::getString(context, bytes, false), true);
  Constant* const null = ConstantPointerNull::get(PointerType::getUnqual(context));
  if (compiled.variables.empty()) {
    GlobalVariable* const equal = host.getNamedGlobal("weft.kernel." + hash);
    return equal != nullptr
               ? equal
               : define_once(host, "weft.kernel." + hash, ConstantStruct::getAnon({image, null, null}), false);
  }
  // Equal code may still name other variables.
  Constant* const own = ConstantStruct::getAnon({image, null, list_variables(host, compiled.variables)});
  return new GlobalVariable(host, own->getType(), false, GlobalValue::PrivateLinkage, own, "weft.kernel");
}

GlobalVariable& image_of(GlobalVariable& kernel) {
  return *cast<GlobalVariable>(kernel.getInitializer()->getOperand(0));
}

/// Where the user's code calls `launch`: the first call of its own on the way up from the marker.
const DILocation* launch_site(const CallBase& call, const SourceMap& sources) {
  if (const DILocation* place = sources.user_location(call.getDebugLoc())) return place;
  const Function* const caller = call.getFunction();
  for (const User* user : caller->users()) {
    const auto* const outer = dyn_cast<CallBase>(user);
    if (outer != nullptr && outer->getFunction() != caller && caller->getName().contains("4weft"))
      return launch_site(*outer, sources);
  }
  return nullptr;
}

void report(const Violation& violation, const CallBase& marker, const SourceMap& sources) {
  const DILocation* const launch = launch_site(marker, sources);
  const DILocation* const place = sources.user_location(violation.location);
  std::string message = "weft: " + violation.message + sources.call_chain(violation.location);
  if (launch != nullptr) message += "\n    launched at " + SourceMap::position(*launch);
  marker.getContext().diagnose(DiagnosticInfoUnsupported(
      *marker.getFunction(), message, DiagnosticLocation(DebugLoc(place != nullptr ? place : launch))));
}

/// For -Rpass-missed=weft: each once for its line of the user's code.
void remark(ArrayRef<Violation> remarks, const CallBase& marker, const SourceMap& sources) {
  std::set<std::pair<std::string, StringRef>> said;
  for (const Violation& each : remarks) {
    const DILocation* place = sources.user_location(each.location);
    if (place == nullptr || place->getLine() == 0) place = launch_site(marker, sources);
    if (!said.emplace(place != nullptr ? SourceMap::position(*place) : "", each.message).second) continue;
    marker.getContext().diagnose(OptimizationRemarkMissed("weft", "Slow", DebugLoc(place), marker.getParent())
                                 << each.message);
  }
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

}  // namespace

bool embed_kernels(Module& host, const Options& options) {
  Function* const marker = host.getFunction(kernel_marker);
  if (marker == nullptr) return false;
  Expected<std::unique_ptr<KernelCompiler>> compiler = KernelCompiler::create(host, options);
  if (!compiler) {
    host.getContext().emitError("weft: " + toString(compiler.takeError()));
    return false;
  }

  SetVector<Function*> entries;
  SmallVector<std::pair<CallBase*, GlobalVariable*>> launches;
  SampleKernel sample;
  // Uses are listed newest first, and errors should come in the order of the source.
  const SmallVector<User*> users(marker->users());
  for (User* user : reverse(users)) {
    auto* const call = cast<CallBase>(user);
    auto* const entry = cast<Function>(call->getArgOperand(0));
    CompiledKernel compiled = (*compiler)->compile(*entry, constant_argument(*call, 1), constant_argument(*call, 2));
    compiled.kernel.ranges = argument_ranges(*entry);
    name_export(*call, compiled);
    for (const Violation& violation : compiled.errors) report(violation, *call, (*compiler)->sources());
    remark(compiled.remarks, *call, (*compiler)->sources());
    launches.emplace_back(call, embed(host, compiled));
    sample.consider(compiled.kernel, image_of(*launches.back().second));
    entries.insert(entry);
  }
  // Only now, so that a kernel which launches another still shows that it does.
  SetVector<GlobalVariable*> images;
  for (auto [call, code] : launches) {
    images.insert(&image_of(*code));
    if (auto* invoke = dyn_cast<InvokeInst>(call)) call = changeToCall(invoke);
    replace(*call, code);
  }
  name_launchers_after_images(host, images.getArrayRef());
  sample.announce();
  entries.insert(marker);
  // A debugger then knows the kernels' lines before the first launch has loaded their code.
  if (!has_debug_information(host)) erase_unused(std::move(entries));
  return true;
}

}  // namespace weft::compiler
