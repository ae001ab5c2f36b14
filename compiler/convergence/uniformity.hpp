// Which values are the same in all threads of a group or subgroup.
#pragma once

#include "compiler/convergence/scope.hpp"

namespace weft::compiler {

/// The instructions whose results may differ among the threads of the scope that execute them together. A plain load
/// from one address counts as uniform, since only a data race could make it differ. Expects LCSSA form.
DenseSet<const Value*> find_divergent_values(Function& function, Scope scope);

/// Whether the load is from the kernel's arguments, or from other memory that no thread writes.
bool reads_constant_memory(const LoadInst& load);

}  // namespace weft::compiler
