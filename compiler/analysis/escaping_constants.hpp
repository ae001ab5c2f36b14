// The program's constants whose addresses pass from one kernel to another.
#pragma once

#include "compiler/analysis/points_to.hpp"

namespace weft::compiler {

/// Returns each constant whose address the kernel stores in a buffer, or compares with an address from a buffer, with
/// the first instruction that does so. Such a constant cannot be copied into each kernel as usual. String literals and
/// other `unnamed_addr` constants are left out.
MapVector<GlobalVariable*, Instruction*> find_escaping_constants(Function& entry);

/// Returns the first instruction that compares an address with one from a buffer or from the arguments, or that stores
/// it in a buffer. Null if there is none.
Instruction* first_exposure_to_host(Function& entry, const PointsTo& points_to, Value& address);

/// Whether the constant holds no address, and no other constant holds its address.
bool stands_alone(const GlobalVariable& constant);

}  // namespace weft::compiler
