#include "compiler/targets/check/check.hpp"

#include "compiler/passes/shared_memory.hpp"
#include "compiler/targets/check/accesses.hpp"
#include "compiler/targets/check/calls.hpp"
#include "compiler/targets/check/containers.hpp"
#include "compiler/targets/check/debugging.hpp"
#include "compiler/targets/check/objects.hpp"
#include "compiler/targets/check/source.hpp"
#include "compiler/targets/cpu/flat_link.hpp"
#include "compiler/targets/cpu/instruction_set.hpp"
#include "compiler/targets/machine.hpp"

#include <llvm/IR/DebugInfo.h>

namespace weft::compiler {
namespace {

/// Unoptimised code may keep every value in a slot of its own.
std::uint64_t stack_bytes_of(Module& module) {
  std::uint64_t bytes = private_bytes(module);
  for (Function& function : module)
    for (const Instruction& instruction : instructions(function))
      bytes += 16 + (instruction.getType()->isSized()
                         ? module.getDataLayout().getTypeAllocSize(instruction.getType()).getFixedValue()
                         : 0);
  return bytes;
}

class CheckTarget final : public Target {
 public:
  CheckTarget(const InstructionSet& instructions, Library& library)
      : instructions_(instructions),
        library_(library),
        machine_(Triple(Triple::getArchTypeName(instructions.architecture) + "-unknown-linux-gnu"), instructions.chip,
                 instructions.features, false, CodeGenOptLevel::None) {}

  std::vector<unsigned> versions(const std::set<unsigned>& /*tested*/) const override { return {0}; }

  bool compiles_source() const override { return true; }

  Expected<Variants> compile(Module& /*module*/, const image::Kernel& /*kernel*/, image::Variant /*variant*/) override {
    llvm_unreachable("this target compiles the source");
  }

  Expected<Variants> compile_source(const KernelSource& source, Module& portable,
                                    const image::Variant& common) override {
    image::Variant variant = common;
    // The limit is on what the kernel needs, and not on what unoptimised code merely mentions.
    for (GlobalVariable& variable : portable.globals()) {
      if (variable.getAddressSpace() != shared_space) continue;
      const std::uint64_t each = bytes_per_subgroup(variable);
      const std::uint64_t bytes = each != 0 ? each : portable.getDataLayout().getTypeAllocSize(variable.getValueType());
      std::uint32_t& total = each != 0 ? variant.shared_bytes_per_subgroup : variant.shared_bytes;
      total = std::min<std::uint64_t>(total + bytes, UINT32_MAX);
    }

    Module module("kernel", portable.getContext());
    machine_.adopt(module);
    import_unoptimised(module, source, library_, machine_.optimiser());

    image::CheckProgram program;
    Hooks hooks(module, program, source.sources);
    const SmallVector<Function*> functions(
        make_pointer_range(make_filter_range(module, [](const Function& each) { return !each.isDeclaration(); })));
    for (Function* function : functions) check_accesses(*function, hooks);
    for (Function* function : functions) lower_calls(*function, hooks);
    locate_bounds_checks(module, hooks);
    if (Error error = place_shared_variables(module, hooks)) return error;
    const auto constants = separate_constants(module, hooks);
    if (program.sites.size() > image::check_max_sites)
      return createStringError("unoptimised, it has more than " + Twine(image::check_max_sites) +
                               " accesses and calls");
    program.stack_bytes = stack_bytes_of(module);

    const bool debugs = has_debug_information(*source.entry.getParent());
    std::string object = debugs ? emit_with_debug_information(module, machine_) : emit_plain(module);
    FlatLayout layout;
    Expected<image::CpuProgram> code = link_flat(object, &layout);
    if (!code) return code.takeError();
    program.code = std::move(*code);
    for (auto [symbol, constant] : constants) {
      constant.offset = layout.symbols.at(symbol);
      program.constants.push_back(constant);
    }
    sort(program.constants, [](const auto& a, const auto& b) { return a.offset < b.offset; });
    if (debugs) attach_debug_file(std::move(object), layout, program);

    variant.architecture = instructions_.name;
    variant.private_bytes = private_bytes(module);
    variant.takes_context = variant.can_fail = true;
    variant.prints = false;
    variant.texts.clear();
    variant.code = encode(program);
    return Variants{std::move(variant)};
  }

 private:
  std::string emit_plain(Module& module) {
    for (Function& function : module) stripDebugInfo(function);
    return machine_.emit(module, CodeGenFileType::ObjectFile);
  }

  const InstructionSet& instructions_;
  Library& library_;
  Machine machine_;
};

}  // namespace

Expected<std::unique_ptr<Target>> create_check_target(ArrayRef<StringRef> /*chips*/, const Triple& host,
                                                      Library& library) {
  for (const InstructionSet& oldest : instruction_sets)
    if (oldest.architecture == host.getArch() && !host.isX32()) return std::make_unique<CheckTarget>(oldest, library);
  return createStringError("kernels need an x86-64 or AArch64 host, and this one is " + host.str());
}

}  // namespace weft::compiler
