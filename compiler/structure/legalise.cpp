#include "compiler/structure/legalise.hpp"

#include "compiler/convergence/critical_sections.hpp"
#include "compiler/convergence/deferred_checks.hpp"
#include "compiler/convergence/failing_threads.hpp"
#include "compiler/convergence/votes.hpp"
#include "compiler/passes/address_spaces.hpp"
#include "compiler/passes/copies.hpp"
#include "compiler/passes/importer.hpp"
#include "compiler/passes/legality.hpp"
#include "compiler/passes/markers.hpp"
#include "compiler/passes/math_functions.hpp"
#include "compiler/passes/matrices.hpp"
#include "compiler/passes/nan_signs.hpp"
#include "compiler/passes/shared_memory.hpp"
#include "compiler/passes/unroll.hpp"
#include "compiler/structure/meeting_place.hpp"
#include "compiler/structure/memory.hpp"
#include "compiler/structure/types.hpp"

#include <weft/kernel/markers.hpp>

namespace weft::compiler {
namespace {

using image::DispatchContext;

void add_after_callees(Function& function, SetVector<Function*>& order) {
  if (function.isDeclaration() || order.contains(&function)) return;
  for (const CallInst* call : all<CallInst>(function))
    if (Function* callee = callee_of(*call)) add_after_callees(*callee, order);
  order.insert(&function);
}

Value* shuffled_lane(IRBuilderBase& builder, const CallInst& call) {
  using weft::detail::shuffle_mode;
  const auto mode = static_cast<shuffle_mode>(constant_argument(call, 2));
  Value* lane = call.getArgOperand(1);
  if (mode != shuffle_mode::index) {
    const auto operation = mode == shuffle_mode::up     ? Instruction::Sub
                           : mode == shuffle_mode::down ? Instruction::Add
                                                        : Instruction::Xor;
    lane = builder.CreateBinOp(operation, emit(builder, Marker::subgroup_lane), lane);
  }
  return builder.CreateAnd(lane, builder.CreateSub(emit(builder, Marker::subgroup_size), builder.getInt32(1)));
}

/// Reads from the `DispatchContext` what the API does not know.
void read_context(Function& entry) {
  Value* const context = &object_of(*entry.getParent(), ObjectKind::context);
  for (CallInst* call : all<CallInst>(entry)) {
    IRBuilder<> builder(call);
    const auto along = [&](std::size_t offset) {
      return select_axis(builder, *call,
                         [&](unsigned axis) { return load_field(builder, context, offset + axis * 4); });
    };
    const std::optional<Marker> marker = marker_of(*call);
    if (marker == Marker::context) {
      replace(*call, context);
    } else if (marker == Marker::dynamic_shared_bytes) {
      replace(*call, load_field(builder, context, offsetof(DispatchContext, launch.dynamic_shared_bytes)));
    } else if (marker == Marker::group_count) {
      replace(*call, along(offsetof(DispatchContext, group_count)));
    } else if (marker == Marker::group_id) {
      Value* const first = along(offsetof(DispatchContext, first_group));
      replace(*call, builder.CreateAdd(builder.Insert(call->clone()), first));
    } else if (marker == Marker::shuffle) {
      call->setArgOperand(1, shuffled_lane(builder, *call));
      call->setArgOperand(2, builder.getInt32(0));
    }
  }
}

std::uint64_t features_of(Instruction& instruction) {
  using weft::detail::feature_bit;
  std::uint64_t features = 0;
  const auto is_double = [](const Value* value) { return value->getType()->isDoubleTy(); };
  if (is_double(&instruction) || any_of(instruction.operands(), is_double)) features |= feature_bit(feature::fp64);
  const auto is_half = [](const Value* value) { return value->getType()->isHalfTy(); };
  if (is_half(&instruction) || any_of(instruction.operands(), is_half)) features |= feature_bit(feature::fp16);
  if (marker_of(instruction) == Marker::multiply_matrices || loads_matrix(instruction))
    features |= feature_bit(feature_of(element_of(cast<CallInst>(instruction))));
  if (address_of(instruction) == nullptr) return features;
  const Type* const type = accessed_type(instruction);
  if (instruction.isAtomic() && type->isIntegerTy(64)) features |= feature_bit(feature::int64_atomics);
  if (instruction.isAtomic() && type->isFloatTy()) features |= feature_bit(feature::float_atomics);
  if (type->getPrimitiveSizeInBits() < 32) features |= feature_bit(feature::narrow_storage);
  return features;
}

}  // namespace

SmallVector<Function*> definitions_of(Module& module) {
  SetVector<Function*> order;
  add_after_callees(entry_of(module), order);
  return to_vector_of<Function*>(order);
}

void optimise_structured(Module& module, const Capabilities& capabilities, Library& library, Optimiser& optimiser) {
  const auto link = [&] {
    library.link_c_library(module, optimiser, [&](const MathFunction& function) {
      // A language's own versions take pointers of its own kinds, and ilogb has other special values.
      // PoCL's tgamma loses the sign of a result that underflows, and its lgamma overflows early. rusticl's erfc is
      // past OpenCL's bound, and its remainder and nextafter are wrong at zero.
      return capabilities.mathematics && !function.parameters.contains('*') &&
             !is_contained({"ilogb", "tgamma", "lgamma", "erfc", "remainder", "nextafter"}, function.name);
    });
  };
  for (Function* function : definitions_of(module)) {
    expand_small_copies(*function);
    name_math_calls(*function);
    const bool has_small_floats = any_of(instructions(*function), [](const Instruction& instruction) {
      return instruction.getType()->getScalarType()->is16bitFPTy() ||
             (isa<StoreInst>(instruction) && getLoadStoreType(&instruction)->is16bitFPTy());
    });
    if (!has_small_floats) continue;
    optimiser.run(*function, "scalarizer<load-store>");
    expand_intrinsics(*function);
    flatten_aggregates(*function);
    widen_small_floats(*function, capabilities.half);
  }
  expand_barrier_votes(entry_of(module), optimiser);
  forget_spaces(entry_of(module));
  link();

  // The driver optimises again. What matters here is that arrays become registers while their types
  // are still known, and that no pass copies a block.
  optimiser.run(module,
                "function(sroa,early-cse,simplifycfg<no-speculate-blocks>,loop-simplify,lcssa,loop(loop-rotate))");
  for (Function* function : definitions_of(module)) choose_unrolling(*function, false);
  optimiser.run(module,
                "function(loop(loop-unroll-full),sroa,instcombine<no-verify-fixpoint>,gvn<no-pre;no-load-pre>,"
                "loop-mssa(licm<no-allowspeculation>),instcombine<no-verify-fixpoint>,dse,adce,"
                "simplifycfg<no-speculate-blocks>,scalarizer<load-store>)");
  link();
}

std::string resolve_memory(Module& module, const Capabilities& capabilities, Optimiser& optimiser,
                           image::Variant& variant) {
  Function& entry = entry_of(module);
  // A driver that needs the meeting place runs one thread at a time.
  if (capabilities.barriers_anywhere) enclose_critical_sections(entry, optimiser);
  defer_failure_checks(entry, optimiser);
  (capabilities.barriers_anywhere ? leave_together : meet_through_memory)(entry, optimiser);
  expand_barrier_votes(entry, optimiser);
  for (Function* function : definitions_of(module)) expand_intrinsics(*function);
  variant.private_bytes = private_bytes(module);
  variant.shared_bytes_per_subgroup = gather_subgroup_arrays(entry);
  variant.shared_bytes = static_shared_bytes(module);
  read_context(entry);
  entry.getArg(0)->replaceAllUsesWith(&object_of(module, ObjectKind::arguments));
  std::string constants = gather_constants(module);

  for (Function* function : definitions_of(module)) {
    flatten_aggregates(*function);
    expand_constant_expressions(*function);
    // Before copies and odd accesses are split, while a pointer in memory is still loaded as one.
    const PointsTo points_to(*function, variant.pointers, !capabilities.addresses);
    expand_all_copies(*function);
    split_odd_accesses(*function);
    merge_accesses(*function, points_to);
    for (Instruction& instruction : instructions(*function))
      if (const Use* address = address_of(instruction);
          address != nullptr && points_to.follows_stored_pointer(*address))
        variant.features |= weft::detail::feature_bit(feature::stored_pointers);
    resolve_accesses(*function, points_to);
    legalise_atomics(*function, capabilities.float_atomics);
  }
  return constants;
}

void finish_structured(Module& module, Optimiser& optimiser, image::Variant& variant) {
  for (Function* function : definitions_of(module)) {
    optimiser.run(*function, "lower-switch");
    expand_intrinsics(*function);
    widen_inexact_half_operations(*function);
    form_multiply_adds(*function);
    keep_nan_signs(*function);
    legalise_integers(*function);
    // Only passes that make no new kinds of instruction.
    optimiser.run(*function, "early-cse,adce");
    for (Instruction& instruction : instructions(*function)) variant.features |= features_of(instruction);
  }
}

}  // namespace weft::compiler
