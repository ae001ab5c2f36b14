// Prints the structured form in a language of the C family.
#pragma once

#include "compiler/emit/c_family/prelude.hpp"
#include "compiler/emit/structured_form.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"

namespace weft::compiler {

/// The syntax that differs between the C-like languages. All of them share OpenCL's names for types and <cmath>
/// functions.
class Dialect {
 public:
  explicit Dialect(Prelude& prelude) : prelude(prelude) {}
  virtual ~Dialect() = default;

  Prelude& prelude;

  /// The qualifier of a pointer into the object, with a space after it if there is one. Null stands for any buffer.
  virtual StringRef qualifier(const Value* object) const = 0;
  /// A pointer to the byte at an address that came out of a buffer.
  virtual std::string locate(StringRef address) const = 0;
  virtual std::string reinterpret(StringRef type, StringRef value) const = 0;
  virtual std::string make_vector(StringRef type, StringRef lanes) const = 0;
  virtual std::string builtin(Builtin builtin, ArrayRef<std::string> arguments) const = 0;
  /// Prints a texture access. `operand` prints one of its operands, by number. Only a language
  /// whose profile has texture units is asked.
  virtual std::string texture_access(const CallInst& access, function_ref<std::string(unsigned)> /*operand*/) const {
    unexpected(access);
  }
  /// Prints an atomic access. `bytes` is its address as a pointer to `uchar`, and `operands` are its other operands.
  virtual std::string atomic(const Instruction& access, StringRef bytes, ArrayRef<std::string> operands) const = 0;
  /// Orders accesses for the whole device, or else for the group.
  virtual std::string fence(bool whole_device) const = 0;
  /// Returns the header of an endless loop that contains no group barrier.
  virtual StringRef independent_loop() const { return "for (;;)"; }
  /// The statement, if any, that goes in front of such a loop for each variable that its exits assign.
  virtual std::string forget(StringRef /*variable*/) const { return ""; }
  virtual std::string multiply_add(ArrayRef<std::string> operands) const = 0;
};

/// Returns a type's name in OpenCL C, such as "uint" or "float4".
std::string c_type(const Type* type);

/// The identifiers of a module's objects and functions. Each object is an array of `uchar`.
using Names = DenseMap<const Value*, std::string>;

/// The statements of a function, indented for its braces. `names` has its parameters, and each global
/// object and function that it uses. A call passes `extra_arguments` after its own.
std::string print_body(Function& function, const StructuredForm& form, const Dialect& dialect, const Names& names,
                       StringRef extra_arguments);

/// The start of a function other than the kernel, up to its brace. Adds it and its parameters to `names`.
std::string helper_heading(Function& helper, unsigned number, Names& names, StringRef extra_parameters);

}  // namespace weft::compiler
