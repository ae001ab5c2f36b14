// The `check` target: unoptimised code for the host's processor, which tells the runtime of all that it does.
#include "contract/programs/check.hpp"
#include "compiler/emit/machine.hpp"
#include "compiler/ir/diagnostics.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/profile.hpp"
#include "compiler/link/early_library.hpp"
#include "compiler/lower/error_paths.hpp"
#include "compiler/lower/simd/lowering.hpp"
#include "compiler/lower/speculative_code.hpp"
#include "compiler/lower/variadic_functions.hpp"
#include "compiler/pipeline/pass.hpp"
#include "compiler/targets/check/accesses.hpp"
#include "compiler/targets/check/assumed_size.hpp"
#include "compiler/targets/check/calls.hpp"
#include "compiler/targets/check/containers.hpp"
#include "compiler/targets/check/debugging.hpp"
#include "compiler/targets/check/function_addresses.hpp"
#include "compiler/targets/check/globals.hpp"
#include "compiler/targets/check/heap.hpp"
#include "compiler/targets/check/objects.hpp"
#include "compiler/targets/check/source.hpp"
#include "compiler/targets/cpu/chips.hpp"
#include "compiler/targets/cpu/debug_file.hpp"
#include "compiler/targets/cpu/flat_link.hpp"
#include "compiler/targets/cpu/instruction_set.hpp"
#include "compiler/targets/cpu/workarounds.hpp"
#include "compiler/targets/target.hpp"
#include "contract/kernel.hpp"
#include "contract/programs/cpu.hpp"

namespace weft::compiler {
namespace {

/// The oldest of the host's instruction sets, so that the code runs anywhere.
Expected<std::vector<std::string>> choose_baseline(ArrayRef<StringRef> /*named*/, const Triple& host) {
  Expected<std::vector<std::string>> all_sets = choose_instruction_sets({}, host);
  if (all_sets) all_sets->resize(1);
  return all_sets;
}

/// Gives the module the host's back end, without its optimiser.
Versions select_unoptimising_machine(std::unique_ptr<Module> module, const Devices& devices) {
  MachineSpec machine = machine_for(*find_instruction_set(devices.chips.front()));
  machine.optimises = false;
  store_facts(*module, machine);
  Machine::get(machine).adopt(*module);
  return one_version(
      with_variant(std::move(module), [&](image::Variant& variant) { variant.architecture = devices.chips.front(); }));
}

/// Returns an upper bound on the stack use, since unoptimised code may keep every value in a slot of its own.
std::uint64_t stack_bytes_of(Module& module) {
  std::uint64_t bytes = private_bytes(module);
  for (Function& function : module)
    for (const Instruction& instruction : instructions(function))
      bytes += 16 + (instruction.getType()->isSized()
                         ? module.getDataLayout().getTypeAllocSize(instruction.getType()).getFixedValue()
                         : 0);
  return bytes;
}

/// Adds the calls of the runtime, and builds the tables that they refer to.
void instrument(Module& module, image::CheckProgram& program, Diagnostics& diagnostics) {
  Hooks hooks(module, program);
  const SmallVector<Function*> functions(
      make_pointer_range(make_filter_range(module, [](const Function& each) { return !each.isDeclaration(); })));
  program.has_unbounded_stack = has_unbounded_stack(module);
  for (Function* function : functions) lower_heap_hooks(*function, hooks);
  for (Function* function : functions) check_accesses(*function, hooks);
  for (Function* function : functions) lower_calls(*function, hooks);
  locate_bounds_checks(module, hooks);
  if (Error error = place_shared_variables(module, hooks)) return diagnostics.error(toString(std::move(error)));
  separate_constants(module, hooks);
  if (program.sites.size() > image::check_max_sites)
    diagnostics.error("without optimisation, it has more than " + Twine(image::check_max_sites) +
                      " accesses and calls");
  program.stack_bytes = stack_bytes_of(module);
}

/// Fills in the variant for `check`, where the runtime does the printing and reporting. The shared memory is what the
/// optimised kernel needs, and not all that unoptimised code mentions.
void record_check_needs(Module& module, const KernelInfo& info, image::CheckProgram& program, image::Variant& variant) {
  program.subgroup_size = info.fixed_subgroup_size;
  const bool uses_heap = any_of(module, [](const Function& each) {
    return each.getName().starts_with((Twine(image::check_hook_prefix) + "heap_").str());
  });
  // Tiles have a layout for one size, a kernel that polls may wait for the host, and the heap has no journal.
  if (info.fixed_subgroup_size != 0 || variant.whole_subgroups || uses_heap ||
      any_of(program.sites, [](const image::CheckSite& site) { return site.polls; }))
    program.may_assume_warps = false;
  variant.subgroup_size = 0;
  variant.shared_bytes = std::min<std::uint64_t>(info.shared_bytes, UINT32_MAX);
  variant.shared_bytes_per_subgroup = std::min<std::uint64_t>(info.shared_bytes_per_subgroup, UINT32_MAX);
  variant.private_bytes = private_bytes(module);
  variant.takes_context = variant.can_fail = true;
  variant.prints = false;
  variant.texts.clear();
}

Pipeline pipeline() {
  return {
      multiversion<select_unoptimising_machine>,
      kernel_pass<suspect_assumed_subgroup_size>,
      kernel_pass<import_library_functions>,
      kernel_pass<cut_error_paths_early>,
      kernel_pass<expand_variadic_calls>,
      kernel_pass<print_all_streams>,
      kernel_pass<fail_without_callee>,
      kernel_pass<lower_host_simd>,
      kernel_pass<inline_library_calls>,
      kernel_pass<define_heap_functions>,
      kernel_pass<bind_unoptimised_globals>,
      kernel_pass<bind_function_addresses>,
      kernel_pass<link_unoptimised>,
      kernel_pass<instrument>,
      kernel_pass<record_check_needs>,  // After `instrument`, which puts red zones between variables.
      function_pass<hide_odd_shifts>,
  };
}

Expected<std::string> emit_checked_code(Module& module, image::Variant& /*variant*/) {
  auto program = load_facts<image::CheckProgram>(module);
  const bool debugs = load_facts<KernelInfo>(module).has_debug_information;
  debugs ? enable_debug_information(module) : adopt_machine(module);
  std::string object = Machine::of(module).emit(module, CodeGenFileType::ObjectFile);

  FlatLayout layout;
  Expected<image::CpuProgram> code = link_flat(object, &layout);
  if (!code) return code.takeError();
  program.code = std::move(*code);
  for (auto [index, constant] : enumerate(program.constants))
    constant.offset = layout.symbols.at(constant_symbol(index));
  sort(program.constants, [](const auto& a, const auto& b) { return a.offset < b.offset; });
  if (debugs) {
    program.debug_fixups = place_sections(object, layout);
    program.debug_file = std::move(object);
  }
  return encode_program(program);
}

std::vector<unsigned> one_check_version(ArrayRef<std::string> /*chips*/, const std::set<unsigned>& /*tested*/) {
  return {0};
}

}  // namespace

const Target& check_target() {
  static const Target check{
      .kind = target::check,
      .profile = {.calls = Calls::native, .shares_host_memory = true, .has_any_subgroup_size = true},
      .pipeline = pipeline,
      .emit = emit_checked_code,
      .versions = one_check_version,
      .choose_chips = choose_baseline};
  return check;
}

}  // namespace weft::compiler
