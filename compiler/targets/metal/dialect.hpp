// The syntax that is specific to the Metal Shading Language.
#pragma once

#include "compiler/emit/c_family/prelude.hpp"
#include "compiler/emit/c_family/printer.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/targets/metal/interface.hpp"

namespace weft::compiler {

class MetalDialect final : public Dialect {
 public:
  /// Unless `coherent` is set, a thread's writes to buffers are visible only to its own group, even across a fence.
  MetalDialect(Prelude& prelude, const MetalInterface& interface, bool coherent)
      : Dialect(prelude), interface_(interface), coherent_(coherent) {}

  StringRef qualifier(const Value* object) const override;
  std::string locate(StringRef address) const override;
  std::string reinterpret(StringRef type, StringRef value) const override {
    return ("as_type<" + type + ">(" + value + ")").str();
  }
  std::string make_vector(StringRef type, StringRef lanes) const override { return (type + "(" + lanes + ")").str(); }
  std::string builtin(Builtin builtin, ArrayRef<std::string> arguments) const override;
  std::string texture_access(const CallInst& access, function_ref<std::string(unsigned)> operand) const override;
  std::string atomic(const Instruction& access, StringRef bytes, ArrayRef<std::string> operands) const override;
  std::string fence(bool whole_device) const override;
  std::string multiply_add(ArrayRef<std::string> operands) const override {
    return "fma(" + join(operands, ", ") + ")";
  }

  /// The types and functions that the code printed so far uses.
  std::string print_prelude() const;

 private:
  const MetalInterface& interface_;
  bool coherent_;
};

}  // namespace weft::compiler
