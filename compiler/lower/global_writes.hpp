// Keeps a kernel from using a host variable in ways that its copy on the device cannot honour.
#pragma once

#include "compiler/analysis/address_uses.hpp"
#include "compiler/ir/diagnostics.hpp"

namespace weft::compiler {

/// Returns why the kernel cannot use the variable as it does, with the instruction at fault.
std::optional<Violation> find_misuse(GlobalVariable& variable, const AddressUses& uses, const AddressTracer& tracer);

/// Returns the addresses of the writes that may or may not reach the variable.
SetVector<Use*> doubtful_writes(Function& entry, const AddressUses& uses, const PointsTo& points_to);

/// Returns the operand that says where the instruction writes, or null if it is no store, atomic, copy or fill.
Use* written_address(Instruction& instruction);

/// Makes the thread fail at the builder's place if `pointer` is inside the `bytes` at `copy`, the copy of a variable.
void fail_if_inside(IRBuilderBase& builder, Value* pointer, Value* copy, std::uint64_t bytes, StringRef host_symbol);

/// Emits the failure that says that the variable was written.
void emit_write_failure(IRBuilderBase& builder, StringRef host_symbol);

/// Makes it a compile error to reach the instruction.
void refuse_before(Instruction& instruction, const Twine& why);

}  // namespace weft::compiler
