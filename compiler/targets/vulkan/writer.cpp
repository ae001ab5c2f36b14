#include "compiler/targets/vulkan/writer.hpp"

#include "compiler/emit/structured_form.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/targets/vulkan/assembler.hpp"
#include "compiler/targets/vulkan/instructions.hpp"
#include "compiler/targets/vulkan/interface.hpp"
#include "compiler/targets/vulkan/specialised_values.hpp"

namespace weft::compiler {
namespace {

using Id = Assembler::Id;
using Kind = Statement::Kind;

constexpr std::size_t max_unrolled_body = 150;

std::size_t instructions_in(const Sequence& sequence) {
  std::size_t count = 0;
  for (const Statement& each : sequence)
    count += (each.kind == Kind::code ? each.block->size() : 0) + instructions_in(each.body) +
             instructions_in(each.otherwise);
  return count;
}

class Writer {
 public:
  explicit Writer(Function& entry)
      : interface_(out_), instructions_(out_, interface_, entry, [this](const Value* value) { return id_of(value); }) {
    for (const spv::Capability capability :
         {spv::CapabilityShader, spv::CapabilityInt64, spv::CapabilityPhysicalStorageBufferAddresses,
          spv::CapabilityVulkanMemoryModel})
      out_.require(capability);
    out_.add(Assembler::memory_model, spv::OpMemoryModel,
             {spv::AddressingModelPhysicalStorageBuffer64, spv::MemoryModelVulkan});
  }

  void write(Function& function, const StructuredForm& form) {
    // The entry's one parameter is no longer used.
    const auto parameters = drop_begin(function.args(), &function == &entry_of(*function.getParent()) ? 1 : 0);
    Assembler::Words types{out_.type(function.getReturnType())};
    for (const Argument& parameter : parameters) types.push_back(out_.type(parameter.getType()));
    ids_[&function] = out_.compute(spv::OpFunction, types[0],
                                   {spv::FunctionControlMaskNone, out_.shared(spv::OpTypeFunction, 0, types)});
    for (const Argument& parameter : parameters)
      ids_[&parameter] = out_.compute(spv::OpFunctionParameter, out_.type(parameter.getType()), {});

    start(out_.fresh());
    for (const AllocaInst* variable : all<AllocaInst>(function)) interface_.declare_variable(*variable);
    for (const Instruction* variable : form.variables) declare(*variable, variable->getType());
    declare_flags(form.body);
    write(form.body);
    if (open_) end(spv::OpUnreachable);
    add(spv::OpFunctionEnd);
  }

  std::string finish(const Function& entry) {
    interface_.declare_entry(ids_.at(&entry));
    return out_.finish();
  }

 private:
  void add(spv::Op op, ArrayRef<Id> operands = {}) { out_.add(Assembler::code, op, operands); }

  void start(Id label) {
    add(spv::OpLabel, {label});
    open_ = true;
  }

  void end(spv::Op op, ArrayRef<Id> operands = {}) {
    add(op, operands);
    open_ = false;
  }

  void declare(const Value& value, Type* type) {
    variables_[&value] = out_.compute(spv::OpVariable, out_.pointer_type(spv::StorageClassFunction, out_.type(type)),
                                      {spv::StorageClassFunction});
  }

  void declare_flags(const Sequence& sequence) {
    for (const Statement& statement : sequence) {
      if (statement.kind == Kind::clear_flag) declare(*statement.block, Type::getInt1Ty(statement.block->getContext()));
      declare_flags(statement.body);
      declare_flags(statement.otherwise);
    }
  }

  Id id_of(const Value* value) {
    if (const Id variable = variables_.lookup(value))
      return out_.compute(spv::OpLoad, out_.type(value->getType()), {variable});
    return isa<Constant>(value) && !isa<Function>(value) ? out_.constant(*cast<Constant>(value)) : ids_.at(value);
  }

  void code(BasicBlock& block) {
    for (Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator())) {
      if (instruction.getType()->isPointerTy()) continue;
      const Id result = ids_[&instruction] = instructions_.write(instruction);
      if (const Id variable = variables_.lookup(&instruction)) add(spv::OpStore, {variable, result});
    }
  }

  void assign_phis(BasicBlock& block, const BasicBlock& from) {
    SmallVector<Id> values;
    for (const PHINode& merge : block.phis()) values.push_back(id_of(merge.getIncomingValueForBlock(&from)));
    for (const auto [merge, value] : zip(block.phis(), values)) add(spv::OpStore, {variables_.at(&merge), value});
  }

  void arm(Id label, const Sequence& sequence, Id next) {
    start(label);
    write(sequence);
    if (open_) end(spv::OpBranch, {next});
  }

  void branch(Id condition, const Statement& statement) {
    const Id merge = out_.fresh(), body = out_.fresh(), otherwise = statement.otherwise.empty() ? merge : out_.fresh();
    add(spv::OpSelectionMerge, {merge, spv::SelectionControlMaskNone});
    end(spv::OpBranchConditional,
        {condition, statement.expected ? body : otherwise, statement.expected ? otherwise : body});
    arm(body, statement.body, merge);
    if (otherwise != merge) arm(otherwise, statement.otherwise, merge);
    start(merge);
  }

  void loop(const Statement& statement) {
    const Id header = out_.fresh(), body = out_.fresh(), again = out_.fresh(), merge = out_.fresh();
    end(spv::OpBranch, {header});
    start(header);
    // NVIDIA's driver does not by itself unroll a loop with a collective.
    const bool unrolls = counts_by_powers(*statement.block) && instructions_in(statement.body) <= max_unrolled_body;
    add(spv::OpLoopMerge, {merge, again, unrolls ? spv::LoopControlUnrollMask : spv::LoopControlMaskNone});
    end(spv::OpBranch, {body});
    const Id outer = std::exchange(loop_merge_, merge);
    arm(body, statement.body, again);
    loop_merge_ = outer;
    arm(again, {}, header);
    start(merge);
  }

  void write(const Statement& statement) {
    const auto flag = [&](bool value) {
      return out_.constant(*ConstantInt::getBool(statement.block->getContext(), value));
    };
    switch (statement.kind) {
      case Kind::code: return code(*statement.block);
      case Kind::assign_phis: return assign_phis(*statement.block, *statement.from);
      case Kind::clear_flag:
      case Kind::set_flag:
        return add(spv::OpStore, {variables_.at(statement.block), flag(statement.kind == Kind::set_flag)});
      case Kind::if_flag:
        return branch(out_.compute(spv::OpLoad, out_.shared(spv::OpTypeBool, 0), {variables_.at(statement.block)}),
                      statement);
      case Kind::if_condition: return branch(id_of(statement.value), statement);
      case Kind::loop: return loop(statement);
      case Kind::break_loop: return end(spv::OpBranch, {loop_merge_});
      case Kind::return_value:
        return statement.value == nullptr ? end(spv::OpReturn) : end(spv::OpReturnValue, {id_of(statement.value)});
    }
  }

  void write(const Sequence& sequence) {
    for (const Statement& statement : sequence) write(statement);
  }

  Assembler out_;
  ShaderInterface interface_;
  InstructionWriter instructions_;
  DenseMap<const Value*, Id> ids_, variables_;  ///< a block's variable is its flag
  Id loop_merge_ = 0;
  bool open_ = false;  ///< whether the last block lacks its terminator
};

}  // namespace

std::string write_spirv(Module& module) {
  Writer writer(entry_of(module));
  for (Function* function : definitions_of(module)) writer.write(*function, structure(*function));
  return writer.finish(entry_of(module));
}

}  // namespace weft::compiler
