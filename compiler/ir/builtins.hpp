// Weft's own instructions: calls that mean the same on every target, until a target lowers them.
#pragma once

#include "compiler/llvm.hpp"

#include <weft/contract/target.hpp>

namespace weft::compiler {

/// Each is a function called `weft.<name>`. Most stand for the function of that name in
/// <weft/kernel/builtins.hpp>.
enum class Builtin : std::uint8_t {
  // Builtins that each target lowers.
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
  matrix_word,        ///< reads a result word of the latest `multiply_matrices` or `load_matrix` in its block
  has_texture_units,  ///< this and the next four are those of <weft/texture/builtins.hpp>; see textures.hpp
  has_software_textures,
  sample_texture,
  load_texel,
  store_texel,
  dynamic_shared_bytes,
  in_space,
  context,      ///< the address of the `LaunchContext`
  thread_exit,  ///< ends a thread that has reported its failure; see convergence/failing_threads.hpp
  yield,        ///< lets the group's other threads run, where they otherwise might not

  has_large_push_constants,  ///< see targets/vulkan/inputs.hpp
  opaque_zero,               ///< a zero that no driver can constant-fold; see targets/common/workarounds.hpp

  // Builtins that the shared passes remove before a target sees the kernel.
  subgroup_is_whole,
  barrier_is_whole,
  masked_barrier,  ///< this and the next two end with a mask of lanes; see convergence/lane_masks.hpp
  masked_shuffle,
  masked_ballot,
  subgroup_uniform,
  independent_threads,
  lockstep_warps,
  approximate_kernel,
  loop_over_groups,
  on,
  target_version,
  fixed_group_size,
  fixed_subgroup_size,
  max_group_threads,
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

/// Whether the builtin may be left in a portable module.
inline bool is_lowered_by_targets(Builtin builtin) { return builtin <= Builtin::opaque_zero; }

/// Metadata that marks a call inside a `try` block. Inlining copies it to the callee's calls.
inline constexpr StringLiteral caught_metadata = "weft.caught";
/// Metadata that marks a `fail` builtin which replaces a `throw`.
inline constexpr StringLiteral thrown_metadata = "weft.thrown";

/// Attribute of inline assembly that came from `weft::assembly`. Its value is the number of the assembly's target.
inline constexpr StringLiteral assembly_attribute = "weft.assembly";
/// The target that inline assembly is for; nothing if it is the host's.
std::optional<target> assembly_target(const CallBase& call);

FunctionType* type_of(Builtin builtin, LLVMContext& context);
std::optional<Builtin> builtin_named(StringRef name);
std::optional<Builtin> builtin_of(const Value& value);
/// Tells LLVM what a declaration of the builtin does.
void set_attributes(Function& function, Builtin builtin);
Function& declare(Module& module, Builtin builtin);
CallInst* emit(IRBuilderBase& builder, Builtin builtin, ArrayRef<Value*> arguments = {});

SmallVector<CallInst*> calls_of(Function& function, Builtin builtin);

inline bool reads_clock(const Value& value) {
  const auto* const call = dyn_cast<IntrinsicInst>(&value);
  return call != nullptr && call->getIntrinsicID() == Intrinsic::readcyclecounter;
}

inline bool is_group_barrier(Builtin builtin) {
  return is_contained({Builtin::barrier, Builtin::barrier_any, Builtin::barrier_is_whole}, builtin);
}

inline bool is_group_barrier(const Value& value) {
  return is_group_barrier(builtin_of(value).value_or(Builtin::thread_exit));
}

/// Whether the threads of a group or subgroup wait for each other at the builtin.
inline bool is_collective(Builtin builtin) {
  return is_contained({Builtin::subgroup_barrier, Builtin::shuffle, Builtin::ballot, Builtin::multiply_matrices,
                       Builtin::load_matrix, Builtin::subgroup_is_whole},
                      builtin) ||
         is_group_barrier(builtin);
}

inline bool is_collective(const Value& value) {
  return is_collective(builtin_of(value).value_or(Builtin::thread_exit));
}

/// Replaces every builtin with what `lower` builds in front of it.
void lower_builtins(Function& function, function_ref<Value*(IRBuilderBase&, Builtin, CallInst&)> lower);

/// Returns `along(axis)` for the call's axis operand, with selects if the axis is not a constant.
Value* select_axis(IRBuilderBase& builder, const CallInst& call, function_ref<Value*(unsigned)> along);

/// Returns the thread's linear index in its group.
Value* group_rank(IRBuilderBase& builder);

/// Loads a field, by default of 32 bits, of a structure that never changes while the kernel runs.
Value* load_field(IRBuilderBase& builder, Value* structure, std::size_t offset, Type* type = nullptr);

/// Replaces an instruction with a `refuse` builtin, which becomes the compile error `why` unless it is optimised away.
void refuse(Instruction& instruction, const Twine& why);

}  // namespace weft::compiler
