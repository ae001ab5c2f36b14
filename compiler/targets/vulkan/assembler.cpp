#include "compiler/targets/vulkan/assembler.hpp"

namespace weft::compiler {

void Assembler::add(Section section, std::uint32_t op, ArrayRef<std::uint32_t> operands) {
  sections_[section].push_back((operands.size() + 1) << spv::WordCountShift | op);
  append_range(sections_[section], operands);
}

Assembler::Id Assembler::define(Section section, std::uint32_t op, Id type, ArrayRef<std::uint32_t> operands) {
  const Id id = fresh();
  Words words{type, id};
  append_range(words, operands);
  add(section, op, ArrayRef(words).drop_front(type == 0 ? 1 : 0));
  return id;
}

Assembler::Id Assembler::shared(std::uint32_t op, Id type, ArrayRef<std::uint32_t> operands) {
  Words key{op, type};
  append_range(key, operands);
  Id& id = shared_[key];
  if (id == 0) id = define(globals, op, type, operands);
  return id;
}

void Assembler::require(std::uint32_t capability, StringRef extension) {
  if (!required_.insert(capability).second) return;
  add(capabilities, spv::OpCapability, {capability});
  if (!extension.empty() && extensions_.insert(extension.str()).second)
    add(extensions, spv::OpExtension, text(extension));
}

void Assembler::decorate(Id id, spv::Decoration decoration, ArrayRef<std::uint32_t> operands) {
  Words words{id, decoration};
  append_range(words, operands);
  add(annotations, spv::OpDecorate, words);
}

Assembler::Id Assembler::type(Type* type) {
  if (type->isVoidTy()) return shared(spv::OpTypeVoid, 0);
  if (type->isIntegerTy(1)) return shared(spv::OpTypeBool, 0);
  if (auto* vector = dyn_cast<FixedVectorType>(type))
    return vector_type(this->type(vector->getElementType()), vector->getNumElements());
  const unsigned bits = type->getPrimitiveSizeInBits();
  if (type->isDoubleTy()) require(spv::CapabilityFloat64);
  if (type->isHalfTy())
    for (const auto needed : {spv::CapabilityFloat16, spv::CapabilityInt16, spv::CapabilityStorageBuffer16BitAccess})
      require(needed);
  if (type->isFloatingPointTy()) return shared(spv::OpTypeFloat, 0, {bits});
  if (bits < 32) require(bits == 8 ? spv::CapabilityStorageBuffer8BitAccess : spv::CapabilityStorageBuffer16BitAccess);
  return uint_type(bits);
}

Assembler::Id Assembler::constant(const Constant& value) {
  const Id of = type(value.getType());
  // Zero stands for an undefined value, since a driver may make each use of OpUndef differ.
  if (isa<UndefValue>(value)) return constant(*Constant::getNullValue(value.getType()));
  if (auto* vector = dyn_cast<FixedVectorType>(value.getType())) {
    Words lanes;
    for (unsigned lane = 0; lane < vector->getNumElements(); ++lane)
      lanes.push_back(constant(*value.getAggregateElement(lane)));
    return shared(spv::OpConstantComposite, of, lanes);
  }
  if (value.getType()->isIntegerTy(1))
    return shared(value.isOneValue() ? spv::OpConstantTrue : spv::OpConstantFalse, of);
  const APInt bits =
      isa<ConstantFP>(value) ? cast<ConstantFP>(value).getValue().bitcastToAPInt() : value.getUniqueInteger();
  Words words{Lo_32(bits.getZExtValue())};
  if (bits.getBitWidth() == 64) words.push_back(Hi_32(bits.getZExtValue()));
  return shared(spv::OpConstant, of, words);
}

Assembler::Words Assembler::text(StringRef string) {
  Words words(string.size() / 4 + 1);
  copy(string, reinterpret_cast<char*>(words.data()));
  return words;
}

std::string Assembler::finish() const {
  constexpr std::uint32_t version_1_5 = 0x10500;
  std::vector<std::uint32_t> words{spv::MagicNumber, version_1_5, 0, next_, 0};
  for (const auto& section : sections_) append_range(words, section);
  return {reinterpret_cast<const char*>(words.data()), words.size() * 4};
}

}  // namespace weft::compiler
