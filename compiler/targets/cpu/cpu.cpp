// The `cpu` target: machine code for the host's architecture, compiled separately from the host code.
#include "contract/programs/cpu.hpp"
#include "compiler/analysis/polling.hpp"
#include "compiler/convergence/critical_sections.hpp"
#include "compiler/convergence/votes.hpp"
#include "compiler/emit/machine.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/optimiser.hpp"
#include "compiler/ir/shared_memory.hpp"
#include "compiler/legalise/pipeline.hpp"
#include "compiler/legalise/signatures.hpp"
#include "compiler/lower/address_spaces.hpp"
#include "compiler/optimise/unroll.hpp"
#include "compiler/pipeline/pass.hpp"
#include "compiler/targets/common/texture_units.hpp"
#include "compiler/targets/cpu/access_motion.hpp"
#include "compiler/targets/cpu/atomics.hpp"
#include "compiler/targets/cpu/chips.hpp"
#include "compiler/targets/cpu/debug_file.hpp"
#include "compiler/targets/cpu/failure_paths.hpp"
#include "compiler/targets/cpu/flat_link.hpp"
#include "compiler/targets/cpu/frames.hpp"
#include "compiler/targets/cpu/group_loop.hpp"
#include "compiler/targets/cpu/instruction_set.hpp"
#include "compiler/targets/cpu/masks.hpp"
#include "compiler/targets/cpu/mathematics.hpp"
#include "compiler/targets/cpu/merged_stores.hpp"
#include "compiler/targets/cpu/non_temporal.hpp"
#include "compiler/targets/cpu/phases.hpp"
#include "compiler/targets/cpu/scalars.hpp"
#include "compiler/targets/cpu/schedule.hpp"
#include "compiler/targets/cpu/step.hpp"
#include "compiler/targets/cpu/thread_layout.hpp"
#include "compiler/targets/cpu/vectorise.hpp"
#include "compiler/targets/cpu/workarounds.hpp"
#include "compiler/targets/target.hpp"
#include "contract/kernel.hpp"

#include <llvm/Support/CommandLine.h>

namespace weft::compiler {
namespace {

cl::opt<bool> print_cpu("weft-print-cpu", cl::desc("Print each kernel's IR as the processor's back end receives it"));

constexpr unsigned iterations_between_yields = 16;
/// The largest function that LICM runs on. In a larger one the hoisted values would only be spilled, and compile time
/// grows with their number times the number of blocks.
constexpr std::size_t max_blocks_for_hoisting = 1000;

/// A subgroup is one vector, whose lanes never run ahead of each other.
void lower_subgroup_barriers(Function& entry) {
  for (CallInst* barrier : calls_of(entry, Builtin::subgroup_barrier))
    replace(*barrier, IRBuilder<>(barrier).CreateFence(AtomicOrdering::AcquireRelease, SyncScope::SingleThread));
}

/// A group's vectors share one core, so a vector that waits for another must yield.
void yield_in_polling_loops(Function& entry, image::CpuVectors& vectors) {
  add_to_polling_loops(entry, iterations_between_yields, [&](IRBuilderBase& builder) {
    emit(builder, Builtin::yield);
    vectors.polls = true;
  });
}

void size_cpu_subgroup_arrays(Module& module) { size_subgroup_arrays(module, image::cpu_subgroup_size); }

/// Moves the shared variables to the memory that the step is given, and fills in the variant's use of memory.
void place_cpu_shared_memory(Function& step, image::Variant& variant) {
  variant.private_bytes = private_bytes(*step.getParent());
  variant.shared_bytes = variant.launch_shared_bytes = pack_shared_memory(step, parameter(step, StepParameter::shared));
}

/// Makes the step tell the loop around it when a thread has failed.
void stop_group_on_failure(Function& step) {
  stop_after_failures(step, [&](IRBuilderBase& builder) {
    builder.CreateStore(builder.getInt32(state_failed), parameter(step, StepParameter::next_state));
    builder.CreateRetVoid();
  });
}

/// Optimises the step function, so that fewer values are live across barriers, and schedules its arithmetic.
void prepare_for_phases(Function& step, const image::Variant& variant, image::CpuVectors& vectors, Frame& frame,
                        Optimiser& optimiser) {
  vectors.resumes = true;
  optimiser.run(step, "early-cse," + combine + ",simplifycfg,adce");
  frame.keeps_order = batch_results(step, instruction_set_of(variant));
}

/// Barriers are gone, so the code may be copied and moved like any other.
void make_ordinary_code(Function& entry, const image::Variant& variant) {
  for (Function& function : *entry.getParent()) function.setNotConvergent();
  // Without stack realignment, each spilled vector may straddle two cache lines.
  entry.addFnAttr("stackrealign");
  entry.addFnAttr(
      Attribute::getWithStackAlignment(entry.getContext(), Align(instruction_set_of(variant).register_bytes)));
}

void hoist_from_short_loops(Function& function, Optimiser& optimiser) {
  if (function.size() <= max_blocks_for_hoisting) optimiser.run(function, "loop-mssa(licm)");
}

bool is_vectorised(const ThreadLayout& layout) { return layout.width > 1; }
bool is_for_debugger(const KernelInfo& info) { return info.has_debug_information; }
bool has_mask_registers(const image::Variant& variant) { return instruction_set_of(variant).is_avx512; }

Pipeline pipeline() {
  return {
      multiversion<version_by_texture_units>,
      multiversion<select_instruction_set>,

      // The code of one thread.
      kernel_pass<enclose_critical_sections>,
      kernel_pass<expand_barrier_votes>,
      kernel_pass<forget_spaces>,
      kernel_pass<choose_thread_layout>,
      kernel_pass<lower_subgroup_barriers>,
      kernel_pass<yield_in_polling_loops>,
      function_pass<lower_bfloats>,
      kernel_pass<link_cpu_mathematics>,
      kernel_pass<size_cpu_subgroup_arrays>,
      kernel_pass<make_step>,
      kernel_pass<outline_failure_paths>,
      // None of these passes duplicates a block, which would split the lanes that pass through it.
      llvm_function_passes({"sroa,early-cse", combine, "simplifycfg,loop-simplify,lcssa,loop(loop-rotate)"}),
      function_pass<choose_full_unrolling>,
      unroll_and_clean_up("simplifycfg"),
      kernel_pass<link_cpu_mathematics>,  // The optimiser may have made new calls.
      kernel_pass<place_cpu_shared_memory>,
      kernel_pass<mark_local_atomics>,

      // The code of a vector of threads.
      only_if<is_vectorised>({
          kernel_pass<widen_odd_parameters>,
          kernel_pass<return_wide_integers_by_halves>,
          function_pass<reduce_to_scalars>,
          kernel_pass<merge_stores>,
          kernel_pass<mark_non_temporal_stores>,
          kernel_pass<note_access_motion>,
          kernel_pass<vectorise>,
      }),
      kernel_pass<lower_local_atomics>,
      kernel_pass<stop_group_on_failure>,
      kernel_pass<move_variables_to_frame>,
      only_if<resumes>({kernel_pass<prepare_for_phases>, kernel_pass<split_into_phases>}),

      // The code of a group.
      kernel_pass<loop_over_group>,
      kernel_pass<make_ordinary_code>,
      llvm_passes("globaldce"),
      llvm_function_passes({"sroa,early-cse<memssa>", combine, "jump-threading,simplifycfg"}),
      function_pass<hoist_from_short_loops>,
      llvm_function_passes({"early-cse<memssa>", combine, "sink,adce,simplifycfg"}),
      only_if<has_mask_registers>({function_pass<unmask_bitwise_merges>}, {function_pass<widen_masks>}),
      only_if<is_for_debugger>({kernel_pass<describe_source_lines>}, {kernel_pass<adopt_machine>}),
      function_pass<hide_odd_shifts>,
  };
}

Expected<std::string> emit_machine_code(Module& module, image::Variant& variant) {
  if (print_cpu) outs() << "; for " << variant.architecture << "\n" << module;
  const auto frame = load_facts<Frame>(module);
  auto passes = frame.keeps_order ? std::make_unique<PassesKeepingOrder>() : std::make_unique<legacy::PassManager>();
  std::string object = Machine::of(module).emit(module, CodeGenFileType::ObjectFile, std::move(passes));
  FlatLayout layout;
  Expected<image::CpuProgram> program = link_flat(object, &layout);
  if (!program) return program.takeError();
  if (!module.debug_compile_units().empty()) {
    program->debug_fixups = place_sections(object, layout);
    program->debug_file = std::move(object);
  }
  program->vectors = load_facts<image::CpuVectors>(module);
  program->vectors.width = load_facts<ThreadLayout>(module).width;
  program->vectors.frame_bytes = alignTo(frame.bytes, frame.alignment);
  return encode_program(*program);
}

}  // namespace

const Target& cpu_target() {
  static const Target cpu{
      .kind = target::cpu,
      .profile = {.shares_host_memory = true, .widest_integer = 64, .subgroup_size = image::cpu_subgroup_size},
      .pipeline = pipeline,
      .emit = emit_machine_code,
      .versions = cpu_versions,
      .chip_prefix = "x86-64",
      .choose_chips = choose_instruction_sets,
      .describes_lines = true};
  return cpu;
}

}  // namespace weft::compiler
