#include "compiler/targets/vulkan/matrices.hpp"

#include "contract/programs/cooperative_matrix.hpp"

namespace weft::compiler {

namespace cooperative = image::cooperative;
using Id = Assembler::Id;
using tiles::element;

Id MatrixWriter::scalar_type(element type) {
  if (type == element::int8) {
    out_.require(spv::CapabilityInt8);
    return out_.shared(spv::OpTypeInt, 0, {8, 1});
  }
  if (type == element::half) {
    out_.require(spv::CapabilityFloat16);
    return out_.shared(spv::OpTypeFloat, 0, {16});
  }
  out_.require(cooperative::bfloat16_capability, cooperative::bfloat16_extension);
  out_.require(cooperative::bfloat16_matrix_capability);
  return out_.shared(spv::OpTypeFloat, 0, {16, cooperative::bfloat16_encoding});
}

MatrixWriter::Kind MatrixWriter::kind_of(const CallInst& call, tile_role role) {
  out_.require(cooperative::capability, cooperative::extension);
  const element type = element_of(call);
  const tiles::place block = block_of(family_of(call), role, type);
  const Id scalar = role != tile_role::sum  ? scalar_type(type)
                    : type == element::int8 ? out_.shared(spv::OpTypeInt, 0, {32, 1})
                                            : out_.shared(spv::OpTypeFloat, 0, {32});
  // Roles are numbered as SPIR-V's uses are.
  const Assembler::Words operands{scalar, out_.number(spv::ScopeSubgroup), out_.number(block.row),
                                  out_.number(block.column), out_.number(static_cast<unsigned>(role))};
  return {out_.shared(cooperative::op_type, 0, operands), scalar, role == tile_role::sum ? 1 : 4 / bytes_of(type)};
}

Id MatrixWriter::join(const Kind& kind, ArrayRef<Id> words) {
  Id matrix = out_.shared(spv::OpUndef, kind.matrix);
  for (const auto [index, word] : enumerate(words)) {
    const Id parts = out_.compute(
        spv::OpBitcast, kind.in_word == 1 ? kind.scalar : out_.vector_type(kind.scalar, kind.in_word), {word});
    for (unsigned part = 0; part < kind.in_word; ++part) {
      const Id value = kind.in_word == 1 ? parts : out_.compute(spv::OpCompositeExtract, kind.scalar, {parts, part});
      matrix = out_.compute(spv::OpCompositeInsert, kind.matrix,
                            {value, matrix, static_cast<unsigned>(index) * kind.in_word + part});
    }
  }
  return matrix;
}

void MatrixWriter::start(const CallInst& call) {
  known_[{last_kind_.matrix, std::exchange(last_words_, {})}] = last_;
  if (std::exchange(block_, call.getParent()) != call.getParent()) known_.clear();
}

void MatrixWriter::multiply(const CallInst& product, const std::function<Id(const Value*)>& value) {
  start(product);
  Assembler::Words operands;
  for (const tile_role role : {tile_role::left, tile_role::right, tile_role::sum}) {
    last_kind_ = kind_of(product, role);
    const SmallVector<Value*> words = operand_words(product, role);
    Id& matrix = known_[{last_kind_.matrix, {words.begin(), words.end()}}];
    if (matrix == 0) matrix = join(last_kind_, map_to_vector(words, value));
    operands.push_back(matrix);
  }
  if (element_of(product) == element::int8) operands.push_back(cooperative::all_signed);
  last_ = out_.compute(cooperative::op_multiply_add, last_kind_.matrix, operands);
}

void MatrixWriter::load(const CallInst& builtin, Id first, Id stride) {
  start(builtin);
  last_kind_ = kind_of(builtin, static_cast<tile_role>(constant_argument(builtin, 4)));
  last_ =
      out_.compute(cooperative::op_load, last_kind_.matrix,
                   {first, out_.number(constant_argument(builtin, 5)), stride, spv::MemoryAccessNonPrivatePointerMask});
}

Id MatrixWriter::word(const CallInst& builtin) {
  const unsigned index = constant_argument(builtin, 0);
  last_words_.push_back(&builtin);
  if (last_ == 0) return out_.number(0);  // The matrix was loaded from a null pointer.
  Assembler::Words parts;
  for (unsigned part = 0; part < last_kind_.in_word; ++part)
    parts.push_back(
        out_.compute(spv::OpCompositeExtract, last_kind_.scalar, {last_, index * last_kind_.in_word + part}));
  const Id whole = parts.size() == 1 ? parts[0]
                                     : out_.compute(spv::OpCompositeConstruct,
                                                    out_.vector_type(last_kind_.scalar, parts.size()), parts);
  return out_.compute(spv::OpBitcast, out_.uint_type(), {whole});
}

}  // namespace weft::compiler
