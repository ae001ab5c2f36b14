// Clusters: groups that run at the same time, and can reach each other's shared memory.
#pragma once

#include <weft/hopper/instruction.hpp>

namespace weft::hopper {

/// Declares how many neighbouring groups form a cluster along each axis. A launch's number of groups must be a multiple
/// of that size along each axis.
template <std::uint32_t X, std::uint32_t Y = 1, std::uint32_t Z = 1> void cluster_size() {
  static_assert(X > 0 && Y > 0 && Z > 0 && X <= 8 && Y <= 8 && Z <= 8 && X * Y * Z <= 8,
                "weft: a cluster has 1 to 8 groups");
  if (detail::hopper::from_sm_90()) detail::builtin::cluster_size(X, Y, Z);
}

namespace cluster {

/// Returns this group's linear index in its cluster, in which x varies fastest.
inline std::uint32_t rank() {
  std::uint32_t value = 0;
  detail::hopper::emit("mov.u32 %0, %cluster_ctarank;", "=r", value);
  return value;
}

/// Returns the number of groups in a cluster.
inline std::uint32_t size() {
  std::uint32_t value = 0;
  detail::hopper::emit("mov.u32 %0, %cluster_nctarank;", "=r", value);
  return value;
}

/// Waits for every thread of the cluster, as `group::barrier` does for a group. A group must not end while other groups
/// may still access its shared memory.
inline void barrier() { detail::hopper::emit("barrier.cluster.arrive;\n\tbarrier.cluster.wait;", "memory"); }

/// Returns the address of the corresponding shared object in the cluster's group with this rank.
template <class T> T* in_group(T* shared_object, std::uint32_t rank) {
  T* other = shared_object;
  detail::hopper::emit("mapa.u64 %0, %1, %2;", "=l,l,r", other, shared_object, rank);
  return other;
}

}  // namespace cluster
}  // namespace weft::hopper
