// Reduces LLVM's memory accesses to those that every shading language has.
#pragma once

#include "compiler/analysis/points_to.hpp"
#include "compiler/ir/profile.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Leaves only aligned accesses of i8, i16, i32, i64, float and double. Atomic ones are of integers,
/// except for the floating-point updates.
///
///   before:  %v = load i48, ptr %p, align 2
///   after:   three loads of i16, shifted together
void split_odd_accesses(Function& function);

/// Joins neighbouring loads or stores of buffers and shared memory into one of two or four 32-bit
/// lanes, where the first is aligned for it. Only extractelement and insertelement touch the vector.
void merge_accesses(Function& function, const PointsTo& points_to);

/// Gives every access a `Location`, and turns all other pointers into 64-bit integers.
///
///   before:  %p = select i1 %c, ptr %variable, ptr %in_buffer
///            %v = load i32, ptr %p
///   after:   %p = select i1 %c, i64 <the variable's address>, i64 %in_buffer
///            %v = %p is in the variable's range ? load (%variable + offset of %p) : load (inttoptr %p)
///
/// With one candidate there is no test, and a small object's offset is computed in 32 bits throughout.
void resolve_accesses(Function& function, const PointsTo& points_to);

/// Returns what an atomic store or update would leave in memory that held `old`.
Value* value_after(IRBuilderBase& builder, Instruction& access, Value* old);

/// Does a resolved atomic access by loading or compare-exchanging the whole word that holds it.
void emulate_atomic(Instruction& access, unsigned word_bytes);

/// Leaves only atomics that are relaxed, with fences around them, and of 32 or 64 bits: loads, stores,
/// exchanges, add, sub, and, or, xor, min and max. The addition of floats stays too, if the profile has it.
void legalise_atomics(Function& function, const Profile& profile);

/// Whether the kernel has a 64-bit atomic access to shared memory. Atomics must have been legalised.
bool has_wide_shared_atomics(Function& entry);

/// Turns the 64-bit atomics in shared memory into plain accesses under one lock for the group. The lock adds to the
/// variant's shared memory.
void lock_wide_shared_atomics(Function& entry, image::Variant& variant);

}  // namespace weft::compiler
