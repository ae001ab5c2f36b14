// How WGSL declares and reaches the objects that are not buffers: variables, shared memory and the launch's inputs.
#pragma once

#include "compiler/ir/diagnostics.hpp"

namespace weft::compiler {

/// Refuses a kernel with a variable that is too large for an array.
void check_array_sizes(Function& entry, Diagnostics& diagnostics);

class WgslObjects {
 public:
  using Printer = function_ref<std::string(const Value*)>;

  /// `argument_offset` is where the argument block starts in the uniform buffer.
  WgslObjects(Module& module, std::uint32_t argument_offset);

  /// Declares shared memory, and the functions that its accesses call.
  std::string declarations() const;
  /// The shared memory of a fixed size, as WGSL counts it.
  std::uint64_t shared_bytes() const;

  std::string declare(const AllocaInst& variable) const;
  /// Prints a load, a store or an atomic update. `operand` prints a value so that an operator may follow it.
  std::string access(const Instruction& access, Printer operand) const;

 private:
  struct Object {
    std::string name;
    bool is_atomic = false, has_compare_exchange = false;
  };

  std::string type_of(const Value& object) const;
  std::string place(const Instruction& access, Printer operand) const;

  MapVector<const Value*, Object> objects_;
  std::uint64_t argument_offset_, argument_bytes_;
};

}  // namespace weft::compiler
