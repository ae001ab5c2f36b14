// WGSL has only relaxed atomics, and barriers for a whole group. These passes order accesses with what is left.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Replaces each subgroup barrier with a shuffle of a hidden zero, which is then added to the offsets of later
/// accesses. A driver can move no access across the shuffle, and a subgroup's accesses reach memory in their order.
///
///   before:  store %x, (@shared + %a);  subgroup_barrier();       %y = load (@shared + %b)
///   after:   store %x, (@shared + %a);  %zero = shuffle(%zero);   %y = load (@shared + %b + %zero)
void chain_subgroup_barriers(Function& entry);

/// Makes each access that a fence orders volatile, so that it is later split into words and bypasses caches.
void mark_fenced_accesses(Function& entry);

/// Replaces each fence with a dependency: the offsets of the accesses after it are computed from the results of those
/// before it. A store becomes an exchange, whose result arrives only once all threads can see it.
///
///   before:  store volatile %x, %data;            fence release;  store atomic 1, %flag
///   after:   %old = atomicrmw xchg %data, %x;                     store atomic 1, (%flag + (%old & opaque_zero()))
void chain_fences(Function& entry);

/// `workgroupBarrier` orders only shared memory. This adds `storageBarrier` to each barrier that separates conflicting
/// accesses to one buffer, and `barrier_for_aliases` to each that would do so if two buffers were the same.
void add_storage_barriers(Function& entry);

}  // namespace weft::compiler
