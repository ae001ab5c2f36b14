// One LLVM instruction in SPIR-V.
#pragma once

#include "compiler/passes/markers.hpp"
#include "compiler/targets/vulkan/interface.hpp"
#include "compiler/targets/vulkan/matrices.hpp"

namespace weft::compiler {

class InstructionWriter {
 public:
  using Id = Assembler::Id;

  /// `value` gives the id of an operand or a function.
  InstructionWriter(Assembler& out, ShaderInterface& interface, Function& entry, std::function<Id(const Value*)> value);

  /// Gives 0 if there is no result.
  Id write(Instruction& instruction);

 private:
  Id operation(spv::Op op, const Instruction& instruction);
  Id exact(Id result);
  Id extended(std::uint32_t function, Type* type, ArrayRef<Id> operands);
  Id arithmetic(const BinaryOperator& instruction);
  Id no_constant_zero(const Value& real);
  Id comparison(const CmpInst& test);
  Id call(const CallInst& call);
  Id marker(Marker marker, const CallInst& call);

  Id by_lane(Id address);
  Id pointer(const Instruction& access);
  Id element(const Instruction& access, unsigned bytes);
  Id plain_access(const Instruction& access);
  Id atomic_access(const Instruction& access);
  void subgroup_barrier(Id memory);
  Id semantics(bool buffers);

  Assembler& out_;
  ShaderInterface& interface_;
  std::function<Id(const Value*)> value_;
  Id glsl_;
  MatrixWriter matrices_{out_};
  /// The barriers that have to order buffers as well as shared memory, which costs more.
  SmallPtrSet<const Instruction*, 8> buffer_barriers_;
  bool orders_buffers_ = false;
};

}  // namespace weft::compiler
