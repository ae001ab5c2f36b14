// The functions that the compiler knows by name and replaces with each target's instructions.
//
// Their bodies run only on the host. All parameters are scalars, so every host ABI passes them alike.
#pragma once

#include <weft/contract/abi.hpp>
#include <weft/contract/operands.hpp>

#include <cstddef>
#include <cstdint>

namespace weft::detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void kernel_only(const char* name) {
  throw error(errc::invalid_argument,
              name + std::string(" was called on the host; it works only inside a kernel that a queue launches"));
}

namespace builtin {
/// Lets the kernel whose entry calls it follow pointers to the host's stack and constants.
inline void reach_host_memory() {}
}  // namespace builtin

/// Where every kernel starts. The compiler reads the block's layout from the type of the copy.
template <class Block> void entry(const void* arguments) {
#ifdef WEFT_STDPAR
  builtin::reach_host_memory();
#endif
  Block copy(*static_cast<const Block*>(arguments));
  copy();
}

namespace builtin {

/// The compiler replaces a call with the address of the kernel that starts at `entry`. An exported kernel also has a
/// name and an array of `count` `abi::parameter`s.
inline abi::kernel* kernel(void (* /*entry*/)(const void*), std::size_t /*size*/, std::size_t /*alignment*/,
                           const char* /*name*/ = nullptr, const void* /*parameters*/ = nullptr,
                           std::size_t /*count*/ = 0) {
  raise(errc::unsupported, "this kernel was not compiled for any device: build the file that launches it with weft++");
}

/// Whether a function has a loop, or may take long for another reason. The compiler answers it for the host.
inline bool may_loop(void (* /*function*/)(const void*)) noexcept { return true; }

inline std::uint32_t local_id(std::uint32_t /*axis*/) { kernel_only("weft::local_id() or weft::global_id()"); }
inline std::uint32_t group_id(std::uint32_t /*axis*/) { kernel_only("weft::group_id() or weft::global_id()"); }
inline std::uint32_t group_size(std::uint32_t /*axis*/) { kernel_only("weft::group_size() or weft::global_size()"); }
inline std::uint32_t group_count(std::uint32_t /*axis*/) { kernel_only("weft::group_count() or weft::global_size()"); }

inline std::uint32_t subgroup_size() { kernel_only("a weft::subgroup function"); }
inline std::uint32_t subgroup_lane() { kernel_only("a weft::subgroup function"); }

inline void barrier() { kernel_only("weft::group::barrier()"); }
inline void subgroup_barrier() { kernel_only("weft::subgroup::barrier()"); }
/// Returns the word of the lane that `operand` and a `shuffle_mode` select. The word is unspecified if that lane does
/// not exist.
inline std::uint32_t shuffle(std::uint32_t /*word*/, std::uint32_t /*operand*/, std::uint32_t /*mode*/) {
  kernel_only("weft::subgroup::shuffle()");
}
inline std::uint64_t ballot(bool /*flag*/) { kernel_only("weft::subgroup::ballot()"); }

// These wait only for `lanes`, and other lanes may be elsewhere. A mask of 0 stands for whichever lanes run the call
// together. A ballot may also have the flags of other lanes that do so.
inline void masked_barrier(std::uint64_t /*lanes*/) { kernel_only("a collective of some lanes"); }
inline std::uint32_t masked_shuffle(std::uint32_t /*word*/, std::uint32_t /*operand*/, std::uint32_t /*mode*/,
                                    std::uint64_t /*lanes*/) {
  kernel_only("a collective of some lanes");
}
inline std::uint64_t masked_ballot(bool /*flag*/, std::uint64_t /*lanes*/) {
  kernel_only("a collective of some lanes");
}

/// Whether every thread of the subgroup has reached this call, so that none has returned.
inline bool subgroup_is_whole() { kernel_only("weft::subgroup::shuffle() or another collective"); }
/// A barrier that returns whether every thread of the group has reached it, so that none has returned. If a thread has
/// returned, the barrier writes a word for each subgroup to `running_subgroups`, which is 0 if all the subgroup's
/// threads have returned. That argument is null or a shared array, and `check` ignores it.
inline bool barrier_is_whole(std::uint32_t* /*running_subgroups*/ = nullptr) { kernel_only("weft::group::barrier()"); }
/// Tells the compiler that a number below 1024 is the same in all threads of a subgroup.
inline std::uint32_t subgroup_uniform(std::uint32_t number) { return number; }
/// Makes it a compile error for the kernel to use collectives or shared memory.
inline void independent_threads() {}
/// Says that the kernel may expect 32 lanes to run in lock-step where they use `volatile` shared memory.
inline void lockstep_warps() {}
/// Makes each group that is launched play several groups of an indirect grid. The argument block must start with the
/// address of that grid's three counts.
inline void loop_over_groups() {}

/// Returns a shared object, of which there is one for each call site of the function that calls this builtin. With
/// `per_subgroup`, the object is an array with an element for every subgroup that a group can have.
inline void* shared(std::size_t /*size*/, std::size_t /*alignment*/, bool /*per_subgroup*/) {
  kernel_only("weft::shared()");
}
inline void* dynamic_shared() { kernel_only("weft::dynamic_shared()"); }
inline std::uint32_t dynamic_shared_bytes() { kernel_only("weft::dynamic_shared()"); }

/// Returns the device memory of a program's variable. `object_size` is the size of the variable's object on the host.
inline void* variable(const void* /*object*/, std::size_t /*object_size*/, std::size_t /*size*/,
                      std::size_t /*alignment*/, std::uint32_t /*space*/) {
  kernel_only("the *, -> or [] of a weft variable");
}

// Sets the scope of the atomic instructions in the calling function, and in no other.
inline void scope_of_atomics(std::uint32_t /*scope*/) {}
/// Allows approximate instructions for the mathematics in the calling function, and in no other.
inline void approximate() {}
/// The same for the whole kernel, whose `pow` and `tan` then follow from other approximations, as those of CUDA do.
inline void approximate_kernel() {}

/// Ends the thread and fails the launch. `what` must be a string literal.
[[noreturn]] inline void fail(const char* what, const char* /*detail*/) { raise(errc::invalid_argument, what); }

inline std::uint32_t target_version() { return 0; }
inline void fixed_group_size(std::uint32_t /*x*/, std::uint32_t /*y*/, std::uint32_t /*z*/) {}
inline void fixed_subgroup_size(std::uint32_t /*lanes*/) {}
/// Keeps the kernel from taking so many registers that a group of this size would not fit.
inline void max_group_threads(std::uint32_t /*count*/) {}
inline void resident_groups(std::uint32_t /*count*/) {}
inline void only_for(std::uint32_t /*target_bits*/) {}

inline void cluster_size(std::uint32_t /*x*/, std::uint32_t /*y*/, std::uint32_t /*z*/) {}
/// Gives the kernel no code for a target on which this call remains after `weft::on` is folded. `why` must be a string
/// literal.
inline void unavailable(const char* /*why*/) { kernel_only("a function for certain devices"); }

/// Returns the subgroup width that this variant's tiles are laid out for, on targets whose version does not determine
/// it. The result is 0 for any width, and negative if the variant must use no matrix instructions.
inline std::int32_t matrix_lanes() { kernel_only("a weft::tile's function"); }
/// Multiplies one block with a matrix instruction. The variadic arguments are eight words each of the left operand, the
/// right operand and the sum. `matrix_word` reads the result.
inline void multiply_matrices(std::uint32_t /*family*/, std::uint32_t /*element*/, ...) {
  kernel_only("weft::multiply_add()");
}
/// Loads one block from shared memory with a matrix instruction. `matrix_word` reads the result.
inline void load_matrix(const void* /*shared*/, std::uint32_t /*stride_bytes*/, std::uint32_t /*family*/,
                        std::uint32_t /*element*/, std::uint32_t /*role*/, std::uint32_t /*by_columns*/) {
  kernel_only("a weft::tile's function");
}
/// Returns word `index` of the latest `multiply_matrices` or `load_matrix`, or 0 if `index` is out of range.
inline std::uint32_t matrix_word(std::uint32_t /*index*/) { kernel_only("a weft::tile's function"); }

/// Returns the address of a tensor map, which must not be a copy in private memory.
inline const void* tensor_map(const void* map) { return map; }

/// Returns `address`, and tells the compiler which `weft::space` it is in.
inline void* in_space(void* address, std::uint32_t /*space*/) { return address; }

/// Emits inline assembly. The variadic arguments are the `operand_code` of each operand, followed by the address of
/// each.
inline void assembly(std::uint32_t /*target*/, const char* /*text*/, const char* /*constraints*/, ...) {
  kernel_only("weft::assembly()");
}

}  // namespace builtin
}  // namespace weft::detail
