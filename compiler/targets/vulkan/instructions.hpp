// One LLVM instruction in SPIR-V.
#pragma once

#include "compiler/ir/builtins.hpp"
#include "compiler/targets/vulkan/assembler.hpp"
#include "compiler/targets/vulkan/interface.hpp"
#include "compiler/targets/vulkan/matrices.hpp"
#include "compiler/targets/vulkan/workarounds/lavapipe.hpp"

namespace weft::compiler {

class InstructionWriter {
 public:
  using Id = Assembler::Id;

  /// `value` returns the id of an operand or a function.
  InstructionWriter(Assembler& out, ShaderInterface& interface, Function& entry, std::function<Id(const Value*)> value);

  /// Writes the instruction, and returns the id of its result, or 0 if it has none.
  Id write(Instruction& instruction);

 private:
  Id operation(spv::Op op, const Instruction& instruction);
  Id exact(Id result);
  Id extended(std::uint32_t function, Type* type, ArrayRef<Id> operands);
  Id arithmetic(const BinaryOperator& instruction);
  Id comparison(const CmpInst& test);
  Id call(const CallInst& call);
  Id builtin(Builtin builtin, const CallInst& call);

  Id pointer(const Instruction& access);
  Id element(const Instruction& access, unsigned bytes);
  Id plain_access(const Instruction& access);
  Id atomic_access(const Instruction& access);
  Id semantics(bool buffers);

  Assembler& out_;
  ShaderInterface& interface_;
  std::function<Id(const Value*)> value_;
  Id glsl_;
  MatrixWriter matrices_{out_};
  LavapipeWorkarounds lavapipe_{out_, interface_};
  /// The barriers that have to order buffers as well as shared memory, which costs more.
  SmallPtrSet<const Instruction*, 8> buffer_barriers_;
  SmallPtrSet<const Value*, 8> exchanged_addresses_;  ///< in buffers, of compare-and-exchanges
  bool orders_buffers_ = false;
  bool accesses_texels_ = false;
};

}  // namespace weft::compiler
