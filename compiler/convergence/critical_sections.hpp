// Lets the threads of one subgroup wait for each other, on hardware that runs a subgroup in lock step.
#pragma once

#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// Moves the code up to each lock's release into the loop that waits for the lock (ElTantawy and Aamodt, 2016), behind
/// a condition that no driver can fold. Lock-step hardware stalls a thread that has left a loop until the rest of its
/// subgroup has too, and they may be waiting for that thread to release the lock.
///
///   before:  while (exchange(lock, 1)) {}  ++count;  store(lock, 0);
///   after:   do { again = exchange(lock, 1);  if (!again) { ++count;  store(lock, 0); } } while (again ^ zero);
///
/// A release is an atomic write to the object that the loop polls, with no collective between them. It may be in
/// another branch, and the optimiser may have moved the first try out of the loop.
void enclose_critical_sections(Function& entry, Optimiser& optimiser);

}  // namespace weft::compiler
