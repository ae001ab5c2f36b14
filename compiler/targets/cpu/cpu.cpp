#include "compiler/targets/cpu/cpu.hpp"

#include "compiler/convergence/critical_sections.hpp"
#include "compiler/convergence/votes.hpp"
#include "compiler/passes/address_spaces.hpp"
#include "compiler/passes/copies.hpp"
#include "compiler/passes/importer.hpp"
#include "compiler/passes/markers.hpp"
#include "compiler/passes/polling.hpp"
#include "compiler/passes/shared_memory.hpp"
#include "compiler/passes/unroll.hpp"
#include "compiler/structure/legalise.hpp"
#include "compiler/structure/memory.hpp"
#include "compiler/structure/rounding.hpp"
#include "compiler/structure/types.hpp"
#include "compiler/targets/cpu/atomics.hpp"
#include "compiler/targets/cpu/baseline_math.hpp"
#include "compiler/targets/cpu/failure_paths.hpp"
#include "compiler/targets/cpu/flat_link.hpp"
#include "compiler/targets/cpu/followers.hpp"
#include "compiler/targets/cpu/group_loop.hpp"
#include "compiler/targets/cpu/masks.hpp"
#include "compiler/targets/cpu/merged_stores.hpp"
#include "compiler/targets/cpu/phases.hpp"
#include "compiler/targets/cpu/plan.hpp"
#include "compiler/targets/cpu/schedule.hpp"
#include "compiler/targets/cpu/streaming.hpp"
#include "compiler/targets/cpu/vectorise.hpp"
#include "compiler/targets/machine.hpp"

#include <llvm/Support/CommandLine.h>

namespace weft::compiler {
namespace {

cl::opt<bool> print_cpu("weft-print-cpu", cl::desc("Print each kernel's IR as the processor's back end receives it"));

constexpr unsigned turns_between_yields = 16;
/// Of the stack of whichever thread runs the kernel. More variables than this go in the frame.
constexpr std::uint32_t most_stack_bytes = 16 << 10;
/// The same for one thread in a function that stays a call.
constexpr std::uint32_t most_callee_bytes = 256;
/// Values hoisted out of a larger loop would only be spilled, at a cost in compile time of their number times its
/// blocks.
constexpr std::size_t most_blocks_for_hoisting = 1000;

#define WEFT_COMBINE "instcombine<no-verify-fixpoint>"

/// One kernel's way to machine code for one instruction set.
class Lowering {
 public:
  Lowering(Module& module, const InstructionSet& instructions, Library& library, Optimiser& optimiser)
      : module_(module), instructions_(instructions), library_(library), optimiser_(optimiser) {}

  Error run(image::Variant& variant, image::CpuVectors& vectors, std::vector<Violation>& remarks) {
    enclose_critical_sections(entry_of(module_), optimiser_);
    expand_barrier_votes(entry_of(module_), optimiser_);
    forget_spaces(entry_of(module_));
    const ThreadLayout layout = plan_threads(entry_of(module_), instructions_, variant.fixed_group_size, remarks);
    // A subgroup is one vector, whose lanes never run ahead of each other.
    for (CallInst* barrier : calls_of(entry_of(module_), Marker::subgroup_barrier))
      replace(*barrier, IRBuilder<>(barrier).CreateFence(AtomicOrdering::AcquireRelease, SyncScope::SingleThread));
    // A group's vectors take turns on one core, so one that waits for another must give way.
    add_to_polling_loops(entry_of(module_), turns_between_yields, [&](IRBuilderBase& builder) {
      emit(builder, Marker::yield);
      vectors.polls = true;
    });
    link_library(layout.width > 1);
    size_subgroup_arrays(module_, image::cpu_subgroup_size);
    outline_failure_paths(make_step(module_, layout, optimiser_));
    optimise_thread();
    link_library(layout.width > 1);
    variant.private_bytes = private_bytes(module_);
    variant.shared_bytes = variant.launch_shared_bytes =
        pack_shared_memory(entry_of(module_), parameter(entry_of(module_), StepParameter::shared));
    mark_local_atomics(entry_of(module_));
    if (layout.width > 1) {
      if (Error error = reduce_to_scalars()) return error;
      merge_stores(entry_of(module_));
      mark_streams(entry_of(module_));
      mark_followers(entry_of(module_));
      vectorise(entry_of(module_), {instructions_, layout.width, remarks}, optimiser_);
    }

    Function& step = entry_of(module_);
    lower_local_atomics(step);
    stop_after_failures(step, [&](IRBuilderBase& builder) {
      builder.CreateStore(builder.getInt32(state_failed), parameter(step, StepParameter::next_state));
      builder.CreateRetVoid();
    });
    vectors.resumes = !calls_of(step, Marker::yield).empty() || !calls_of(step, Marker::barrier).empty();
    vectors.width = layout.width;
    std::uint64_t used = vectors.resumes ? sizeof(FrameHeader) : 0;
    SmallVector<unsigned> states;
    if (vectors.resumes || private_bytes(module_) > most_stack_bytes) move_variables_to_frame(step, used);
    if (vectors.resumes) {
      // Only what is really needed should be kept across barriers.
      optimiser_.run(step, "early-cse," WEFT_COMBINE ",simplifycfg,adce");
      is_ordered_ = finish_results_in_turn(step, instructions_);
      states = split_into_phases(step, used, optimiser_);
    }
    vectors.frame_bytes = alignTo(used, frame_alignment_);
    loop_over_group(module_, layout, states, vectors.frame_bytes);
    optimise_group();
    return Error::success();
  }

  std::unique_ptr<legacy::PassManager> back_end_passes() const {
    if (is_ordered_) return std::make_unique<PassesKeepingOrder>();
    return std::make_unique<legacy::PassManager>();
  }

 private:
  /// The library needs a fused multiply-add. Imitating that beats calling the host for each lane only in `float`, but
  /// for pow.
  bool has_vector_form(const MathFunction& math) const {
    return instructions_.fma || (math.single && math.name != "pow");
  }

  void link_library(bool is_vectorised) {
    library_.link_c_library(
        module_, optimiser_, [&](const MathFunction& math) { return !is_vectorised || !has_vector_form(math); },
        [&](Function& function) {
          if (is_vectorised && !instructions_.fma) widen_fused_operations(function);
        });
    for (Function& function : module_) {
      const std::optional<MathFunction> math = find_math_function(function.getName());
      const bool maps_values =
          function.isDeclaration() ? math && !math->parameters.contains('*') : !function.getReturnType()->isVoidTy();
      if (!maps_values) continue;
      function.setDoesNotAccessMemory();
      function.setDoesNotThrow();
      function.setWillReturn();
    }
  }

  /// No pass here copies a block, which would part the lanes that pass through it.
  void optimise_thread() {
    optimiser_.run(module_,
                   "function(sroa,early-cse," WEFT_COMBINE ",simplifycfg,loop-simplify,lcssa,loop(loop-rotate))");
    for (Function* function : definitions_of(module_)) choose_unrolling(*function, false);
    optimiser_.run(module_, "function(loop(loop-unroll-full),sroa," WEFT_COMBINE
                            ",gvn<no-pre;no-load-pre>,loop-mssa(licm<no-allowspeculation>)," WEFT_COMBINE
                            ",dse,adce,simplifycfg,scalarizer<load-store>)");
  }

  Error reduce_to_scalars() {
    for (Function* function : definitions_of(module_)) {
      if (is_failure_path(*function)) continue;
      for (CallInst* call : all<CallInst>(*function)) {
        if (call->isInlineAsm() && call->getType()->isStructTy())
          return createStringError("assembly with several outputs cannot be used together with subgroups");
        if (Function* callee = callee_of(*call); callee != nullptr && has_large_variables(*callee)) {
          InlineFunctionInfo info;
          InlineFunction(*call, info);
        }
      }
      expand_intrinsics(*function);
      // Only baseline x86-64 lacks FMA, and it has no instruction that rounds either.
      if (!instructions_.fma) expand_rounding(*function, {Type::FloatTyID, Type::DoubleTyID});
      flatten_aggregates(*function);
      expand_all_copies(*function);
      if (any_of(instructions(*function), [](const Instruction& instruction) {
            return any_of(instruction.operand_values(), is_wide) || is_wide(&instruction);
          })) {
        optimiser_.run(*function, "lower-switch");
        split_odd_accesses(*function);
        legalise_integers(*function);
      }
      optimiser_.run(*function, "lower-switch,early-cse,adce");
    }
    return Error::success();
  }

  static bool is_wide(const Value* value) { return value->getType()->getScalarSizeInBits() > 64; }

  static bool has_large_variables(Function& function) {
    return !is_failure_path(function) && any_of(all<AllocaInst>(function), [](const AllocaInst* variable) {
      return *variable->getAllocationSize(variable->getDataLayout()) > most_callee_bytes;
    });
  }

  void move_variables_to_frame(Function& step, std::uint64_t& used) {
    for (LifetimeIntrinsic* mark : all<LifetimeIntrinsic>(step)) mark->eraseFromParent();
    for (AllocaInst* variable : all<AllocaInst>(step)) {
      if (variable->hasMetadata(scratch_metadata)) continue;
      frame_alignment_ = std::max(frame_alignment_, variable->getAlign());
      const std::uint64_t offset = alignTo(used, variable->getAlign());
      used = offset + *variable->getAllocationSize(step.getDataLayout());
      IRBuilder<> builder(variable);
      replace(*variable,
              builder.CreateConstGEP1_64(builder.getInt8Ty(), parameter(step, StepParameter::arrays), offset));
    }
  }

  void optimise_group() {
    // Barriers are gone, so the code may be copied and moved like any other.
    for (Function& function : module_) function.setNotConvergent();
    // Or else each spilled vector may straddle two cache lines.
    entry_of(module_).addFnAttr("stackrealign");
    entry_of(module_).addFnAttr(
        Attribute::getWithStackAlignment(module_.getContext(), Align(instructions_.register_bytes)));
    optimiser_.run(module_, "globaldce,function(sroa,early-cse<memssa>," WEFT_COMBINE ",jump-threading,simplifycfg)");
    for (Function* function : definitions_of(module_))
      if (function->size() <= most_blocks_for_hoisting) optimiser_.run(*function, "loop-mssa(licm)");
    optimiser_.run(module_, "function(early-cse<memssa>," WEFT_COMBINE ",sink,adce,simplifycfg)");
    for (Function* function : definitions_of(module_))
      (instructions_.is_avx512 ? unmask_bitwise_merges : widen_masks)(*function);
  }

  Module& module_;
  const InstructionSet& instructions_;
  Library& library_;
  Optimiser& optimiser_;
  Align frame_alignment_{64};
  bool is_ordered_ = false;
};

class CpuTarget final : public Target {
 public:
  CpuTarget(SmallVector<const InstructionSet*> chosen, Library& library)
      : chosen_(std::move(chosen)), library_(library) {}

  std::vector<unsigned> versions(const std::set<unsigned>& tested) const override {
    // Code behind a test for a version that this family lacks may hold another family's assembly.
    unsigned newest = 0;
    for (const InstructionSet& set : instruction_sets)
      if (set.architecture == chosen_.front()->architecture) newest = set.version;
    std::set<unsigned> wanted(tested.begin(), tested.upper_bound(newest));
    for (const InstructionSet* instructions : chosen_) wanted.insert(instructions->version);
    return from_baseline(chosen_.front()->version, std::move(wanted));
  }

  Expected<Variants> compile(Module& module, const image::Kernel& /*kernel*/, image::Variant variant) override {
    const InstructionSet& instructions =
        **find_if(reverse(chosen_), [&](const InstructionSet* set) { return set->version <= variant.min_version; });
    variant.architecture = instructions.name;
    // ELF on every system, since the result is linked here.
    const Triple triple(Triple::getArchTypeName(instructions.architecture) + "-unknown-linux-gnu");
    Machine& machine =
        machines_.try_emplace(&instructions, triple, instructions.chip, instructions.features, false).first->second;
    module.setTargetTriple(triple);

    image::CpuVectors vectors;
    std::vector<Violation> found;
    Lowering lowering(module, instructions, library_, machine.optimiser());
    if (Error error = lowering.run(variant, vectors, found)) return error;
    for (Violation& remark : found) remark.message.insert(0, "on cpu, ");
    if (&instructions == chosen_.back()) remarks = std::move(found);
    machine.adopt(module);
    if (print_cpu) outs() << "; for " << instructions.name << "\n" << module;

    Expected<image::CpuProgram> program =
        link_flat(machine.emit(module, CodeGenFileType::ObjectFile, lowering.back_end_passes()));
    if (!program) return program.takeError();
    program->vectors = vectors;
    variant.code = encode(*program);
    return Variants{std::move(variant)};
  }

 private:
  SmallVector<const InstructionSet*> chosen_;  ///< oldest first
  Library& library_;
  std::map<const InstructionSet*, Machine> machines_;
};

}  // namespace

Expected<std::unique_ptr<Target>> create_cpu_target(ArrayRef<StringRef> chips, const Triple& host, Library& library) {
  SmallVector<const InstructionSet*> known;
  for (const InstructionSet& instructions : instruction_sets)
    if (instructions.architecture == host.getArch() && !host.isX32()) known.push_back(&instructions);
  if (known.empty()) return createStringError("kernels need an x86-64 or AArch64 host, and this one is " + host.str());
  const auto names =
      map_to_vector(known, [](const InstructionSet* instructions) { return StringRef(instructions->name); });
  for (const StringRef chip : chips)
    if (!is_contained(names, chip))
      return createStringError("--weft-targets: '" + chip + "' is no processor of this host; it has " +
                               join(names, ", "));
  if (!chips.empty())
    erase_if(known, [&](const InstructionSet* instructions) { return !is_contained(chips, instructions->name); });
  return std::make_unique<CpuTarget>(std::move(known), library);
}

}  // namespace weft::compiler
