// How OpenCL C says what the C family does not agree on.
#pragma once

#include "compiler/c_family/printer.hpp"

namespace weft::compiler {

class OpenClDialect final : public Dialect {
 public:
  explicit OpenClDialect(bool arguments_in_buffer) : arguments_in_buffer_(arguments_in_buffer) {}

  StringRef qualifier(const Value* object) const override;
  std::string locate(StringRef /*address*/) const override { llvm_unreachable("such a kernel is not printed"); }
  std::string reinterpret(StringRef type, StringRef value) const override {
    return ("as_" + type + "(" + value + ")").str();
  }
  std::string make_vector(StringRef type, StringRef lanes) const override {
    return ("(" + type + ")(" + lanes + ")").str();
  }
  std::string marker(Marker marker, ArrayRef<std::string> arguments) const override;
  std::string atomic(const Instruction& access, StringRef bytes, ArrayRef<std::string> operands) const override;
  std::string fence(bool whole_device) const override { return whole_device ? "weft_fence()" : "weft_group_fence()"; }
  StringRef independent_loop() const override { return "while (weft_true)"; }
  std::string multiply_add(ArrayRef<std::string> operands) const override {
    return "weft_mad(" + join(operands, ", ") + ")";
  }

  /// The extensions, types and macros that `code` uses.
  static std::string prelude(StringRef code, std::uint64_t features);

 private:
  bool arguments_in_buffer_;
};

}  // namespace weft::compiler
