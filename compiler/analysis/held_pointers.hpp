// Finds the pointers inside a host variable that a kernel uses.
#pragma once

#include "compiler/analysis/address_uses.hpp"
#include "compiler/ir/host_variables.hpp"

namespace weft::compiler {

/// For each instruction that must fail if a variable has a stray pointer, the `stray_bit`s that concern it.
using StrayChecks = MapVector<Instruction*, std::uint64_t>;

/// Lists the pointers that the kernel loads from `variable` and then follows or compares. `uses` are the variable's.
/// Adds each constant whose address is compared with such a pointer to `compared_constants`, and adds what
/// guards the speculative runs to `checks`.
HostVariable find_held_pointers(GlobalVariable& variable, const AddressUses& uses, const AddressTracer& tracer,
                                SetVector<GlobalVariable*>& compared_constants, StrayChecks& checks);

}  // namespace weft::compiler
