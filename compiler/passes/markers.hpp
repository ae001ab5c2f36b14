// Weft's own instructions: calls that mean the same on every target, until a target lowers them.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Each is a function called `weft.<name>`. Most stand for the function of that name in
/// <weft/kernel/markers.hpp>.
enum class Marker : std::uint8_t {
  // What a target lowers.
  local_id,
  group_id,
  group_size,
  group_count,
  subgroup_size,
  subgroup_lane,
  barrier,
  barrier_any,  ///< a barrier that says whether any thread's flag is set; see convergence/votes.hpp
  subgroup_barrier,
  shuffle,
  ballot,
  multiply_matrices,
  load_matrix,
  matrix_word,  ///< in the same block as the last of those two
  dynamic_shared_bytes,
  in_space,
  context,  ///< the address of the `LaunchContext`
  leave,    ///< ends a thread that has reported its failure; see convergence/failing_threads.hpp
  yield,    ///< lets the group's other threads run, where they otherwise might not

  hidden_zero,  ///< a zero that no driver can foresee; only in the targets that ask for driver_faults.hpp

  // What shared passes remove first.
  subgroup_is_whole,
  barrier_is_whole,
  subgroup_uniform,
  independent_threads,
  on,
  target_version,
  fixed_group_size,
  resident_groups,
  cluster_size,
  only_for,
  unavailable,
  matrix_lanes,
  tensor_map,
  variable,
  assembly,
  print,   ///< printf
  fail,    ///< (what, detail or null): ends the thread, and fails the launch
  refuse,  ///< (why): a compile error, unless it is optimised away
};

/// The address spaces of a kernel module. Allocas and constants stay generic.
enum AddressSpace : std::uint8_t { generic_space = 0, global_space = 1, shared_space = 3 };

std::optional<Marker> marker_named(StringRef name);
std::optional<Marker> marker_of(const Value& value);
Function& declare(Module& module, Marker marker);
CallInst* emit(IRBuilderBase& builder, Marker marker, ArrayRef<Value*> arguments = {});

SmallVector<CallInst*> calls_of(Function& function, Marker marker);

inline bool is_group_barrier(Marker marker) {
  return is_contained({Marker::barrier, Marker::barrier_any, Marker::barrier_is_whole}, marker);
}

inline bool is_group_barrier(const Value& value) { return is_group_barrier(marker_of(value).value_or(Marker::leave)); }

/// Whether the threads of a group or subgroup wait for each other at the marker.
inline bool is_collective(Marker marker) {
  return is_contained({Marker::subgroup_barrier, Marker::shuffle, Marker::ballot, Marker::multiply_matrices,
                       Marker::load_matrix, Marker::subgroup_is_whole},
                      marker) ||
         is_group_barrier(marker);
}

inline bool is_collective(const Value& value) { return is_collective(marker_of(value).value_or(Marker::leave)); }

/// Replaces every marker with what `lower` builds in front of it.
void lower_markers(Function& function, function_ref<Value*(IRBuilderBase&, Marker, CallInst&)> lower);

/// Picks one of three values by a marker's axis.
Value* select_axis(IRBuilderBase& builder, const CallInst& call, function_ref<Value*(unsigned)> along);

/// Loads a field, by default of 32 bits, of a structure that never changes while the kernel runs.
Value* load_field(IRBuilderBase& builder, Value* structure, std::size_t offset, Type* type = nullptr);

/// Replaces an instruction with a refusal that says why no device can run it.
void refuse(Instruction& instruction, const Twine& why);

}  // namespace weft::compiler
