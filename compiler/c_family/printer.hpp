// Prints the structured form in a language of the C family.
#pragma once

#include "compiler/passes/markers.hpp"
#include "compiler/structure/form.hpp"
#include "compiler/structure/objects.hpp"

namespace weft::compiler {

/// What one language says in its own way. All share OpenCL's names of types and of <cmath>.
///
/// The program defines, before any function, `any_<type>` for each type that memory is accessed as:
/// an alias that may overlap any other.
class Dialect {
 public:
  virtual ~Dialect() = default;

  /// The qualifier of a pointer into the object, with a space after it if there is one. Null stands for any buffer.
  virtual StringRef qualifier(const Value* object) const = 0;
  /// A pointer to the byte at an address that came out of a buffer.
  virtual std::string locate(StringRef address) const = 0;
  virtual std::string reinterpret(StringRef type, StringRef value) const = 0;
  virtual std::string make_vector(StringRef type, StringRef lanes) const = 0;
  virtual std::string marker(Marker marker, ArrayRef<std::string> arguments) const = 0;
  /// `bytes` is a pointer to `uchar`, and `operands` are those after it.
  virtual std::string atomic(const Instruction& access, StringRef bytes, ArrayRef<std::string> operands) const = 0;
  /// Orders accesses for the whole device, or else for the group.
  virtual std::string fence(bool whole_device) const = 0;
  /// What repeats a block until it is left, if it has no barrier of the group.
  virtual StringRef independent_loop() const { return "for (;;)"; }
  virtual std::string multiply_add(ArrayRef<std::string> operands) const = 0;
};

/// "uint", "float4".
std::string c_type(const Type* type);

/// The definitions of the `any_<type>` aliases that `code` uses.
std::string alias_types(StringRef code);

/// Calls a function of the language's own that has no side effects, such as "fast::sin".
Value* call_builtin(IRBuilderBase& builder, StringRef name, ArrayRef<Value*> arguments);

/// The identifiers of a module's objects and functions. Each object is an array of `uchar`.
using Names = DenseMap<const Value*, std::string>;

/// The statements of a function, indented for its braces. `names` has its parameters, and each global
/// object and function that it uses. A call passes `extra_arguments` after its own.
std::string print_body(Function& function, const StructuredForm& form, const Dialect& dialect, const Names& names,
                       StringRef extra_arguments);

/// The start of a function other than the kernel, up to its brace. Adds it and its parameters to `names`.
std::string helper_heading(Function& helper, unsigned number, Names& names, StringRef extra_parameters);

}  // namespace weft::compiler
