// The functions that the compiler knows by name and replaces with each target's instructions.
//
// Their bodies are what the host gets. All parameters are scalars, so every host ABI passes them alike.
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

/// Becomes the address of the kernel that starts at `entry`. One that is exported has a name and `abi::parameter`s.
inline abi::kernel* kernel(void (* /*entry*/)(const void*), std::size_t /*size*/, std::size_t /*alignment*/,
                           const char* /*name*/ = nullptr, const void* /*parameters*/ = nullptr,
                           std::size_t /*count*/ = 0) {
  raise(errc::unsupported, "this kernel was not compiled for any device: build the file that launches it with weft++");
}

inline std::uint32_t local_id(std::uint32_t /*axis*/) { kernel_only("weft::local_id() or weft::global_id()"); }
inline std::uint32_t group_id(std::uint32_t /*axis*/) { kernel_only("weft::group_id() or weft::global_id()"); }
inline std::uint32_t group_size(std::uint32_t /*axis*/) { kernel_only("weft::group_size() or weft::global_size()"); }
inline std::uint32_t group_count(std::uint32_t /*axis*/) { kernel_only("weft::group_count() or weft::global_size()"); }

inline std::uint32_t subgroup_size() { kernel_only("a weft::subgroup function"); }
inline std::uint32_t subgroup_lane() { kernel_only("a weft::subgroup function"); }

inline void barrier() { kernel_only("weft::group::barrier()"); }
inline void subgroup_barrier() { kernel_only("weft::subgroup::barrier()"); }
/// A lane that does not exist gives an unspecified word.
inline std::uint32_t shuffle(std::uint32_t /*word*/, std::uint32_t /*operand*/, std::uint32_t /*mode*/) {
  kernel_only("weft::subgroup::shuffle()");
}
inline std::uint64_t ballot(bool /*flag*/) { kernel_only("weft::subgroup::ballot()"); }

/// Whether every thread of the subgroup is here, and none has returned.
inline bool subgroup_is_whole() { kernel_only("weft::subgroup::shuffle() or another collective"); }
/// A barrier that says whether every thread of the group is here, and none has returned. If one has,
/// `running_subgroups` gets a word for each subgroup, which is 0 if all its threads have. It is null or a shared array,
/// and `check` ignores it.
inline bool barrier_is_whole(std::uint32_t* /*running_subgroups*/ = nullptr) { kernel_only("weft::group::barrier()"); }
/// Tells the compiler that a number below 1024 is the same in all threads of a subgroup.
inline std::uint32_t subgroup_uniform(std::uint32_t number) { return number; }
/// Makes it a compile error for the kernel to use collectives or shared memory.
inline void independent_threads() {}

/// Each call of the function that calls this is one object: an array with an element for every
/// subgroup that a group can have, if `per_subgroup`.
inline void* shared(std::size_t /*size*/, std::size_t /*alignment*/, bool /*per_subgroup*/) {
  kernel_only("weft::shared()");
}
inline void* dynamic_shared() { kernel_only("weft::dynamic_shared()"); }
inline std::uint32_t dynamic_shared_bytes() { kernel_only("weft::dynamic_shared()"); }

/// The memory that stands for a program's variable. `object_size` is that of the variable on the host.
inline void* variable(const void* /*object*/, std::size_t /*object_size*/, std::size_t /*size*/,
                      std::size_t /*alignment*/, std::uint32_t /*space*/) {
  kernel_only("the *, -> or [] of a weft variable");
}

// These two change the instructions of the function that calls them, and of no other.
inline void scope_of_atomics(std::uint32_t /*scope*/) {}
inline void approximate() {}

/// Fails the launch. `what` is a literal.
[[noreturn]] inline void fail(const char* what, const char* /*detail*/) { raise(errc::invalid_argument, what); }

inline std::uint32_t target_version() { return 0; }
inline void fixed_group_size(std::uint32_t /*x*/, std::uint32_t /*y*/, std::uint32_t /*z*/) {}
inline void resident_groups(std::uint32_t /*count*/) {}
inline void only_for(std::uint32_t /*target_bits*/) {}

inline void cluster_size(std::uint32_t /*x*/, std::uint32_t /*y*/, std::uint32_t /*z*/) {}
/// A kernel that still has this once `weft::on` is folded gets no code for that target. `why` is a literal.
inline void unavailable(const char* /*why*/) { kernel_only("a function for certain devices"); }

/// Where the target's version does not say: the subgroup width that this code's tiles are for, or 0 for any. It is
/// negative if the code is to use no matrix instructions.
inline std::int32_t matrix_lanes() { kernel_only("a weft::tile's function"); }
/// The rest are eight words each of the left operand, the right one and the sum.
inline void multiply_matrices(std::uint32_t /*family*/, std::uint32_t /*element*/, ...) {
  kernel_only("weft::multiply_add()");
}
inline void load_matrix(const void* /*shared*/, std::uint32_t /*stride_bytes*/, std::uint32_t /*family*/,
                        std::uint32_t /*element*/, std::uint32_t /*role*/, std::uint32_t /*by_columns*/) {
  kernel_only("a weft::tile's function");
}
/// Of the result of the last of those two; 0 past its end.
inline std::uint32_t matrix_word(std::uint32_t /*index*/) { kernel_only("a weft::tile's function"); }

/// The same address, which must not be a copy's in private memory.
inline const void* tensor_map(const void* map) { return map; }

inline void* in_space(void* address, std::uint32_t /*space*/) { return address; }

/// The rest are each operand's `operand_code`, then each one's address.
inline void assembly(std::uint32_t /*target*/, const char* /*text*/, const char* /*constraints*/, ...) {
  kernel_only("weft::assembly()");
}

}  // namespace builtin
}  // namespace weft::detail
