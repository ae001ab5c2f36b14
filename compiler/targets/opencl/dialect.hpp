// The syntax that is specific to OpenCL C.
#pragma once

#include "compiler/emit/c_family/prelude.hpp"
#include "compiler/emit/c_family/printer.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/targets/opencl/parameters.hpp"

namespace weft::compiler {

class OpenClDialect final : public Dialect {
 public:
  OpenClDialect(Prelude& prelude, ArrayRef<KernelParameter> parameters) : Dialect(prelude), parameters_(parameters) {}

  StringRef qualifier(const Value* object) const override;
  std::string locate(StringRef address) const override;
  std::string reinterpret(StringRef type, StringRef value) const override {
    return ("as_" + type + "(" + value + ")").str();
  }
  std::string make_vector(StringRef type, StringRef lanes) const override {
    return ("(" + type + ")(" + lanes + ")").str();
  }
  std::string builtin(Builtin builtin, ArrayRef<std::string> arguments) const override;
  std::string texture_access(const CallInst& access, function_ref<std::string(unsigned)> operand) const override;
  std::string atomic(const Instruction& access, StringRef bytes, ArrayRef<std::string> operands) const override;
  std::string fence(bool whole_device) const override;
  StringRef independent_loop() const override;
  std::string forget(StringRef variable) const override;
  std::string multiply_add(ArrayRef<std::string> operands) const override;

  bool uses_subgroups() const;
  /// The extensions, types and macros that the code printed so far uses.
  std::string print_prelude(std::uint64_t features) const;

 private:
  ArrayRef<KernelParameter> parameters_;
};

/// The name by which the source refers to what a parameter passes.
std::string name_of(const KernelParameter& parameter);

}  // namespace weft::compiler
