#include "runtime/backends/vulkan/shader_interface.hpp"

#include "runtime/backends/common/foreign_arguments.hpp"

#include <algorithm>
#include <map>

namespace weft::runtime::vulkan {
namespace {

using Id = std::uint32_t;

/// A SPIR-V instruction. Reading an operand past its end gives 0.
struct Instruction {
  std::uint32_t operator[](std::size_t index) const { return index < operands.size() ? operands[index] : 0; }

  std::uint32_t opcode = 0;
  std::span<const std::uint32_t> operands;
};

class Reader {
 public:
  Reader(const image::Kernel& kernel, const Words& code) : kernel_(kernel) {
    if (code.size() <= header_words || code[0] != spv::MagicNumber) refuse_foreign(kernel, "its code is not SPIR-V");
    lists_all_variables_ = code[1] >= 0x10400;
    std::uint32_t last = 0;
    for (auto rest = std::span(code).subspan(header_words); !rest.empty();) {
      const std::size_t size = rest[0] >> spv::WordCountShift;
      if (size == 0 || size > rest.size()) break;
      note({last = rest[0] & spv::OpCodeMask, rest.subspan(1, size - 1)});
      rest = rest.subspan(size);
      is_whole_ = rest.empty() && last == spv::OpFunctionEnd;
    }
    if (!is_whole_ || !defines_entry_.value_or(true)) refuse_foreign(kernel, "its SPIR-V is truncated or damaged");
    if (!defines_entry_) refuse_foreign(kernel, "its code has no compute shader of that name");
  }

  void read_group_size(ShaderInterface& found) {
    Instruction sizes = local_size_;
    if (built_in_size_ != 0) sizes = definitions_[built_in_size_];
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::uint32_t operand = sizes[2 + axis];
      const bool is_literal = sizes.opcode == spv::OpExecutionMode;
      found.group_size[axis] = is_literal ? operand : definitions_[operand][2];
      if (!is_literal) found.group_size_ids[axis] = decoration(operand, spv::DecorationSpecId);
      if (found.group_size[axis] == 0)
        refuse_foreign(kernel_, "its group size is neither a number nor a specialisation constant");
    }
  }

  void read_variables(ShaderInterface& found) {
    for (const Instruction& variable : variables_) {
      const Id id = variable[1], type = definitions_[variable[0]][2];
      if (lists_all_variables_ && std::ranges::count(interface_, id) == 0) continue;
      if (variable[2] == spv::StorageClassPushConstant) {
        found.push_constants.clear();
        for (std::uint32_t member = 0; member + 1 < definitions_[type].operands.size(); ++member)
          found.push_constants.push_back({offsets_[{type, member}], size_of(definitions_[type][member + 1])});
      } else if (const std::optional<std::uint32_t> binding = decoration(id, spv::DecorationBinding)) {
        const bool is_storage =
            variable[2] == spv::StorageClassStorageBuffer || decoration(type, spv::DecorationBufferBlock);
        if (!is_storage || definitions_[type].opcode != spv::OpTypeStruct ||
            decoration(id, spv::DecorationDescriptorSet) != 0U)
          refuse_foreign(kernel_, "its binding ", *binding, " is not a storage buffer in set 0");
        found.bindings = std::max(found.bindings, std::min(*binding, UINT32_MAX - 1) + 1);
      }
    }
  }

 private:
  void note(const Instruction& next) {
    switch (next.opcode) {
      case spv::OpEntryPoint: return note_entry(next);
      case spv::OpExecutionMode:
      case spv::OpExecutionModeId:
        if (next[0] == entry_ && (next[1] == spv::ExecutionModeLocalSize || next[1] == spv::ExecutionModeLocalSizeId))
          local_size_ = next;
        return;
      case spv::OpDecorate:
        if (next[1] == spv::DecorationBuiltIn && next[2] == spv::BuiltInWorkgroupSize) built_in_size_ = next[0];
        decorations_[{next[0], next[1]}] = next[2];
        return;
      case spv::OpMemberDecorate:
        if (next[2] == spv::DecorationOffset) offsets_[{next[0], next[1]}] = next[3];
        return;
      case spv::OpVariable: return variables_.push_back(next);
      case spv::OpFunction:
        if (defines_entry_ && next[1] == entry_) defines_entry_ = true;
        return;
      default:
        if (next.opcode >= spv::OpTypeVoid && next.opcode <= spv::OpTypePointer) definitions_[next[0]] = next;
        if (next.opcode >= spv::OpConstant && next.opcode <= spv::OpSpecConstantComposite) definitions_[next[1]] = next;
    }
  }

  void note_entry(const Instruction& point) {
    const Words name = literal(kernel_.name);
    if (point[0] != spv::ExecutionModelGLCompute || point.operands.size() < 2 + name.size() ||
        !std::ranges::equal(point.operands.subspan(2, name.size()), name))
      return;
    entry_ = point[1];
    interface_ = point.operands.subspan(2 + name.size());
    defines_entry_ = false;
  }

  std::optional<std::uint32_t> decoration(Id id, spv::Decoration kind) const {
    const auto found = decorations_.find({id, kind});
    return found != decorations_.end() ? std::optional(found->second) : std::nullopt;
  }

  std::uint32_t size_of(Id id) {
    const auto of_number = [](const Instruction& type) {
      return type.opcode == spv::OpTypeInt || type.opcode == spv::OpTypeFloat ? type[1] / 8 : 0;
    };
    const Instruction type = definitions_[id];
    if (type.opcode == spv::OpTypePointer) return sizeof(Address);
    return type.opcode == spv::OpTypeVector ? of_number(definitions_[type[1]]) * type[2] : of_number(type);
  }

  const image::Kernel& kernel_;
  bool lists_all_variables_ = false, is_whole_ = false;
  std::optional<bool> defines_entry_;  ///< empty unless the entry point is declared
  Id entry_ = 0, built_in_size_ = 0;
  std::span<const Id> interface_;
  Instruction local_size_;
  std::vector<Instruction> variables_;
  std::map<Id, Instruction> definitions_;
  std::map<std::pair<Id, std::uint32_t>, std::uint32_t> decorations_, offsets_;
};

}  // namespace

ShaderInterface::ShaderInterface(const image::Kernel& kernel, const Words& code) {
  Reader reader(kernel, code);
  reader.read_group_size(*this);
  reader.read_variables(*this);
}

}  // namespace weft::runtime::vulkan
