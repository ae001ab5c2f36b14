#include "compiler/targets/vulkan/instructions.hpp"

#include "compiler/ir/atomic_orders.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/native_calls.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/ir/profile.hpp"
#include "compiler/ir/textures.hpp"
#include "compiler/targets/vulkan/textures.hpp"
#include "contract/programs/vulkan.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <spirv/unified1/GLSL.std.450.h>

namespace weft::compiler {
namespace {

using Id = Assembler::Id;
using Words = Assembler::Words;

spv::Op op_of(unsigned opcode, bool is_bool) {
  switch (opcode) {
    case Instruction::Add: return spv::OpIAdd;
    case Instruction::Sub: return spv::OpISub;
    case Instruction::Mul: return spv::OpIMul;
    case Instruction::UDiv: return spv::OpUDiv;
    case Instruction::SDiv: return spv::OpSDiv;
    case Instruction::URem: return spv::OpUMod;
    case Instruction::Shl: return spv::OpShiftLeftLogical;
    case Instruction::LShr: return spv::OpShiftRightLogical;
    case Instruction::AShr: return spv::OpShiftRightArithmetic;
    case Instruction::And: return is_bool ? spv::OpLogicalAnd : spv::OpBitwiseAnd;
    case Instruction::Or: return is_bool ? spv::OpLogicalOr : spv::OpBitwiseOr;
    case Instruction::Xor: return is_bool ? spv::OpLogicalNotEqual : spv::OpBitwiseXor;
    case Instruction::FAdd: return spv::OpFAdd;
    case Instruction::FSub: return spv::OpFSub;
    case Instruction::FMul: return spv::OpFMul;
    case Instruction::FDiv: return spv::OpFDiv;
    case Instruction::Trunc:
    case Instruction::ZExt: return spv::OpUConvert;
    case Instruction::SExt: return spv::OpSConvert;
    case Instruction::FPTrunc:
    case Instruction::FPExt: return spv::OpFConvert;
    case Instruction::FPToUI: return spv::OpConvertFToU;
    case Instruction::FPToSI: return spv::OpConvertFToS;
    case Instruction::UIToFP: return spv::OpConvertUToF;
    case Instruction::SIToFP: return spv::OpConvertSToF;
    case Instruction::BitCast: return spv::OpBitcast;
    case Instruction::FNeg: return spv::OpFNegate;
    case Instruction::Select: return spv::OpSelect;
    default: return spv::OpNop;
  }
}

spv::Op op_of(CmpInst::Predicate predicate) {
  // The two tables are in the order of LLVM's predicates.
  constexpr spv::Op integers[] = {
      spv::OpIEqual,    spv::OpINotEqual,      spv::OpUGreaterThan, spv::OpUGreaterThanEqual,
      spv::OpULessThan, spv::OpULessThanEqual, spv::OpSGreaterThan, spv::OpSGreaterThanEqual,
      spv::OpSLessThan, spv::OpSLessThanEqual};
  constexpr spv::Op reals[] = {spv::OpNop,
                               spv::OpFOrdEqual,
                               spv::OpFOrdGreaterThan,
                               spv::OpFOrdGreaterThanEqual,
                               spv::OpFOrdLessThan,
                               spv::OpFOrdLessThanEqual,
                               spv::OpFOrdNotEqual,
                               spv::OpNop,
                               spv::OpNop,
                               spv::OpFUnordEqual,
                               spv::OpFUnordGreaterThan,
                               spv::OpFUnordGreaterThanEqual,
                               spv::OpFUnordLessThan,
                               spv::OpFUnordLessThanEqual,
                               spv::OpFUnordNotEqual};
  return CmpInst::isIntPredicate(predicate) ? integers[predicate - CmpInst::FIRST_ICMP_PREDICATE] : reals[predicate];
}

spv::Op op_of(AtomicRMWInst::BinOp operation) {
  switch (operation) {
    case AtomicRMWInst::Xchg: return spv::OpAtomicExchange;
    case AtomicRMWInst::Add: return spv::OpAtomicIAdd;
    case AtomicRMWInst::Sub: return spv::OpAtomicISub;
    case AtomicRMWInst::And: return spv::OpAtomicAnd;
    case AtomicRMWInst::Or: return spv::OpAtomicOr;
    case AtomicRMWInst::Xor: return spv::OpAtomicXor;
    case AtomicRMWInst::Min: return spv::OpAtomicSMin;
    case AtomicRMWInst::Max: return spv::OpAtomicSMax;
    case AtomicRMWInst::UMin: return spv::OpAtomicUMin;
    case AtomicRMWInst::UMax: return spv::OpAtomicUMax;
    default: return spv::OpAtomicFAddEXT;
  }
}

GLSLstd450 function_of(Intrinsic::ID id) {
  switch (id) {
    case Intrinsic::fabs: return GLSLstd450FAbs;
    case Intrinsic::floor: return GLSLstd450Floor;
    case Intrinsic::ceil: return GLSLstd450Ceil;
    case Intrinsic::trunc: return GLSLstd450Trunc;
    case Intrinsic::roundeven: return GLSLstd450RoundEven;
    case Intrinsic::sqrt: return GLSLstd450Sqrt;
    case Intrinsic::fma:
    case Intrinsic::fmuladd: return GLSLstd450Fma;
    case Intrinsic::minnum: return GLSLstd450NMin;
    case Intrinsic::maxnum: return GLSLstd450NMax;
    case Intrinsic::abs: return GLSLstd450SAbs;
    case Intrinsic::smin: return GLSLstd450SMin;
    case Intrinsic::smax: return GLSLstd450SMax;
    case Intrinsic::umin: return GLSLstd450UMin;
    case Intrinsic::umax: return GLSLstd450UMax;
    default: return GLSLstd450Bad;
  }
}

bool is_invariant(const Instruction& access) { return access.hasMetadata(LLVMContext::MD_invariant_load); }

/// Whether the instruction accesses a buffer or a texel that may change, so that barriers must order it.
bool shares_buffer(Instruction& access) {
  if (is_texel_access(access)) return true;
  return address_of(access) != nullptr && location_of(access).object == nullptr && !is_invariant(access);
}

GLSLstd450 approximation_of(StringRef name) {
  return StringSwitch<GLSLstd450>(name)
      .Case("rsqrt", GLSLstd450InverseSqrt)
      .Case("sin", GLSLstd450Sin)
      .Case("cos", GLSLstd450Cos)
      .Case("exp", GLSLstd450Exp)
      .Case("exp2", GLSLstd450Exp2)
      .Case("log", GLSLstd450Log)
      .Case("log2", GLSLstd450Log2);
}

}  // namespace

InstructionWriter::InstructionWriter(Assembler& out, ShaderInterface& interface, Function& entry,
                                     std::function<Id(const Value*)> value)
    : out_(out),
      interface_(interface),
      value_(std::move(value)),
      glsl_(out.define(Assembler::imports, spv::OpExtInstImport, 0, Assembler::text("GLSL.std.450"))) {
  df_iterator_default_set<BasicBlock*> after_access;
  for (BasicBlock& block : entry)
    if (any_of(block, shares_buffer))
      for (BasicBlock* next : successors(&block)) for_each(depth_first_ext(next, after_access), [](BasicBlock*) {});
  for (BasicBlock& block : entry) {
    bool accessed = after_access.contains(&block);
    for (Instruction& instruction : block) {
      accessed |= shares_buffer(instruction);
      accesses_texels_ |= is_texel_access(instruction);
      if (accessed && is_contained({Builtin::barrier, Builtin::subgroup_barrier}, builtin_of(instruction)))
        buffer_barriers_.insert(&instruction);
      if (isa<AtomicCmpXchgInst>(instruction) && location_of(instruction).object == nullptr)
        exchanged_addresses_.insert(location_of(instruction).offset);
      orders_buffers_ |= isa<FenceInst>(instruction) || buffer_barriers_.contains(&instruction);
    }
  }
}

Id InstructionWriter::write(Instruction& instruction) {
  if (address_of(instruction) != nullptr && !loads_matrix(instruction))
    return instruction.isAtomic() ? atomic_access(instruction) : plain_access(instruction);
  if (const auto* binary = dyn_cast<BinaryOperator>(&instruction)) return arithmetic(*binary);
  if (const auto* test = dyn_cast<CmpInst>(&instruction)) return comparison(*test);
  if (const auto* invocation = dyn_cast<CallInst>(&instruction)) return call(*invocation);
  if (isa<FreezeInst, ExtractValueInst>(instruction)) return value_(instruction.getOperand(0));
  if (isa<FenceInst>(instruction)) {
    const spv::Scope threads = scope_of(instruction) == scope::device ? spv::ScopeQueueFamily : spv::ScopeWorkgroup;
    out_.add(Assembler::code, spv::OpMemoryBarrier, {out_.number(threads), semantics(true)});
    return 0;
  }
  if (isa<ExtractElementInst, InsertElementInst>(instruction)) {
    const bool inserts = isa<InsertElementInst>(instruction);
    Words operands{value_(instruction.getOperand(0))};
    if (inserts) operands.insert(operands.begin(), value_(instruction.getOperand(1)));
    operands.push_back(cast<ConstantInt>(instruction.getOperand(inserts ? 2 : 1))->getZExtValue());
    return out_.compute(inserts ? spv::OpCompositeInsert : spv::OpCompositeExtract, out_.type(instruction.getType()),
                        operands);
  }
  const Id result = operation(op_of(instruction.getOpcode(), false), instruction);
  // Mesa would otherwise fold a conversion and its inverse away, though the first one rounds.
  return isa<FPExtInst, FPTruncInst, FPToSIInst, FPToUIInst, SIToFPInst, UIToFPInst>(instruction) ? exact(result)
                                                                                                  : result;
}

Id InstructionWriter::operation(spv::Op op, const Instruction& instruction) {
  if (op == spv::OpNop) unexpected(instruction);
  const auto operands = map_to_vector(instruction.operand_values(), value_);
  return out_.compute(op, out_.type(instruction.getType()), operands);
}

/// Decorates the result with NoContraction. Without that, a driver may reassociate as well as fuse.
Id InstructionWriter::exact(Id result) {
  out_.decorate(result, spv::DecorationNoContraction);
  return result;
}

Id InstructionWriter::extended(std::uint32_t function, Type* type, ArrayRef<Id> operands) {
  Words words{glsl_, function};
  append_range(words, operands);
  return out_.compute(spv::OpExtInst, out_.type(type), words);
}

Id InstructionWriter::arithmetic(const BinaryOperator& instruction) {
  if (instruction.getOpcode() == Instruction::SRem) {
    // Vulkan leaves OpSRem undefined for negative operands.
    const Id type = out_.type(instruction.getType()), quotient = operation(spv::OpSDiv, instruction);
    const Id product = out_.compute(spv::OpIMul, type, {quotient, value_(instruction.getOperand(1))});
    return out_.compute(spv::OpISub, type, {value_(instruction.getOperand(0)), product});
  }
  const Id result = instruction.getOpcode() == Instruction::FDiv
                        ? out_.compute(spv::OpFDiv, out_.type(instruction.getType()),
                                       Words{lavapipe_.no_constant_zero(*instruction.getOperand(0), value_),
                                             lavapipe_.no_constant_zero(*instruction.getOperand(1), value_)})
                        : operation(op_of(instruction.getOpcode(), instruction.getType()->isIntegerTy(1)), instruction);
  return isa<FPMathOperator>(instruction) && !instruction.hasAllowReassoc() ? exact(result) : result;
}

Id InstructionWriter::comparison(const CmpInst& test) {
  const bool of_booleans = test.getOperand(0)->getType()->isIntegerTy(1);
  // The optimiser folds all of these, and SPIR-V has no instruction for them.
  if (is_contained({CmpInst::FCMP_FALSE, CmpInst::FCMP_TRUE}, test.getPredicate()) ||
      (of_booleans && !test.isEquality()))
    unexpected(test);
  if (of_booleans)
    return operation(test.getPredicate() == CmpInst::ICMP_EQ ? spv::OpLogicalEqual : spv::OpLogicalNotEqual, test);
  if (test.getPredicate() != CmpInst::FCMP_ORD && test.getPredicate() != CmpInst::FCMP_UNO)
    return operation(op_of(test.getPredicate()), test);
  const Id type = out_.type(test.getType());
  const auto is_nan = [&](unsigned index) {
    return out_.compute(spv::OpIsNan, type, {value_(test.getOperand(index))});
  };
  const Id unordered = out_.compute(spv::OpLogicalOr, type, {is_nan(0), is_nan(1)});
  return test.getPredicate() == CmpInst::FCMP_UNO ? unordered : out_.compute(spv::OpLogicalNot, type, {unordered});
}

Id InstructionWriter::call(const CallInst& call) {
  if (const std::optional<Builtin> which = builtin_of(call)) return builtin(*which, call);
  const Intrinsic::ID id = call.getIntrinsicID();
  Words operands;
  for (const Value* argument : call.args())
    if (id == Intrinsic::not_intrinsic || !argument->getType()->isIntegerTy(1)) operands.push_back(value_(argument));
  Type* const type = call.getType();

  if (native_name(call) == nvidia_estimates_query) return interface_.is_set(image::VulkanConstant::nvidia_estimates);
  if (const StringRef name = native_name(call); !name.empty()) return extended(approximation_of(name), type, operands);
  if (reads_clock(call)) {
    out_.require(spv::CapabilityShaderClockKHR, "SPV_KHR_shader_clock");
    return out_.compute(spv::OpReadClockKHR, out_.type(type), {out_.number(spv::ScopeSubgroup)});
  }
  if (id == Intrinsic::ctpop) return out_.compute(spv::OpBitCount, out_.type(type), operands);
  if (id == Intrinsic::ctlz)
    return out_.compute(spv::OpISub, out_.type(type), {out_.number(31), extended(GLSLstd450FindUMsb, type, operands)});
  if (const GLSLstd450 function = function_of(id)) {
    if (id == Intrinsic::fma) operands[0] = lavapipe_.first_factor(call, value_);
    const Id result = extended(function, type, operands);
    return function == GLSLstd450Fma ? exact(result) : result;
  }
  if (callee_of(call)->isDeclaration()) unexpected(call);
  operands.insert(operands.begin(), value_(callee_of(call)));
  return out_.compute(spv::OpFunctionCall, out_.type(type), operands);
}

Id InstructionWriter::builtin(Builtin builtin, const CallInst& call) {
  using enum image::VulkanConstant;
  const Id uint = out_.uint_type(), subgroup = out_.number(spv::ScopeSubgroup);
  switch (builtin) {
    case Builtin::local_id: return interface_.built_in(spv::BuiltInLocalInvocationIndex);
    case Builtin::group_id: return interface_.built_in(spv::BuiltInWorkgroupId, constant_argument(call, 0));
    case Builtin::group_size:
      return interface_.specialised(std::array{group_size_x, group_size_y, group_size_z}[constant_argument(call, 0)]);
    case Builtin::subgroup_size: return interface_.specialised(subgroup_size);
    case Builtin::subgroup_lane:
      out_.require(spv::CapabilityGroupNonUniform);
      return interface_.built_in(spv::BuiltInSubgroupLocalInvocationId);
    case Builtin::shuffle:
      out_.require(spv::CapabilityGroupNonUniformShuffle);
      return out_.compute(spv::OpGroupNonUniformShuffle, uint,
                          {subgroup, value_(call.getArgOperand(0)), value_(call.getArgOperand(1))});
    case Builtin::ballot: {
      out_.require(spv::CapabilityGroupNonUniformBallot);
      const Id words = out_.compute(spv::OpGroupNonUniformBallot, out_.vector_type(uint, 4),
                                    Words{subgroup, value_(call.getArgOperand(0))});
      const Id first_two = out_.compute(spv::OpVectorShuffle, out_.vector_type(uint, 2), {words, words, 0, 1});
      return out_.compute(spv::OpBitcast, out_.uint_type(64), {first_two});
    }
    case Builtin::multiply_matrices: matrices_.multiply(call, value_); return 0;
    case Builtin::load_matrix: {
      const Id first = element(call, interface_.element_bytes(*location_of(call).object));
      matrices_.load(call, first, value_(call.getArgOperand(1)));
      return 0;
    }
    case Builtin::matrix_word: return matrices_.word(call);
    case Builtin::has_software_textures:
      return out_.compute(spv::OpINotEqual, out_.type(call.getType()),
                          {interface_.specialised(software_textures), out_.number(0)});
    case Builtin::has_large_push_constants: return interface_.is_set(large_push_constants);
    case Builtin::sample_texture:
    case Builtin::load_texel:
    case Builtin::store_texel: return write_texture_access(call, out_, interface_, value_);
    case Builtin::barrier: {
      const Id group = out_.number(spv::ScopeWorkgroup);
      out_.add(Assembler::code, spv::OpControlBarrier, {group, group, semantics(buffer_barriers_.contains(&call))});
      return 0;
    }
    case Builtin::subgroup_barrier: lavapipe_.subgroup_barrier(semantics(buffer_barriers_.contains(&call))); return 0;
    default: unexpected(call);
  }
}

Id InstructionWriter::semantics(bool buffers) {
  const std::uint32_t shared = spv::MemorySemanticsAcquireReleaseMask | spv::MemorySemanticsMakeAvailableMask |
                               spv::MemorySemanticsMakeVisibleMask | spv::MemorySemanticsWorkgroupMemoryMask;
  const std::uint32_t texels = accesses_texels_ ? spv::MemorySemanticsImageMemoryMask : spv::MemorySemanticsMaskNone;
  return out_.number(buffers ? shared | spv::MemorySemanticsUniformMemoryMask | texels : shared);
}

Id InstructionWriter::pointer(const Instruction& access) {
  const Location location = location_of(access);
  Type* const type = accessed_type(access);
  if (location.object == nullptr) {
    const Id address = value_(location.offset);
    const bool may_be_skipped = isa<LoadInst>(access) && !access.getParent()->isEntryBlock();
    return interface_.in_buffer(may_be_skipped ? lavapipe_.by_lane(address) : address, type, is_invariant(access));
  }
  return element(access, type->getPrimitiveSizeInBits() / 8);
}

Id InstructionWriter::element(const Instruction& access, unsigned bytes) {
  using namespace PatternMatch;
  const Location location = location_of(access);
  const unsigned shift = Log2_32(bytes);
  Value* shifted = nullptr;
  Id index = 0;
  if (const auto* known = dyn_cast<ConstantInt>(location.offset)) {
    index = out_.number(known->getZExtValue() >> shift);
  } else if (match(location.offset, m_Shl(m_Value(shifted), m_SpecificInt(shift))) && isa<Instruction>(shifted) &&
             cast<Instruction>(shifted)->getParent() == access.getParent()) {
    index = value_(shifted);
  } else {
    index = out_.compute(spv::OpShiftRightLogical, out_.uint_type(), {value_(location.offset), out_.number(shift)});
  }
  return interface_.element(*location.object, index, bytes == 16);
}

Id InstructionWriter::plain_access(const Instruction& access) {
  const Value* const object = location_of(access).object;
  const bool loads = isa<LoadInst>(access),
             is_common = object == nullptr ? !is_invariant(access) : is_shared(kind_of(*object));
  std::uint32_t mask = 0;
  Words after_mask;
  if (object == nullptr) {
    mask |= spv::MemoryAccessAlignedMask;
    after_mask.push_back(std::min<std::uint64_t>(alignment_of(access).value(), 16));
  }
  // Programs retry an exchange until a plain load agrees with it, which a load from a stale cache never would.
  const bool is_volatile =
      access.isVolatile() || (loads && object == nullptr && exchanged_addresses_.contains(location_of(access).offset));
  if (is_common && (object != nullptr || orders_buffers_ || is_volatile))
    mask |= spv::MemoryAccessNonPrivatePointerMask;
  if (is_common && is_volatile) {
    mask |= spv::MemoryAccessVolatileMask |
            (loads ? spv::MemoryAccessMakePointerVisibleMask : spv::MemoryAccessMakePointerAvailableMask);
    after_mask.push_back(out_.number(object == nullptr ? spv::ScopeQueueFamily : spv::ScopeWorkgroup));
  }

  Type* const type = accessed_type(access);
  Id stored_type = out_.type(type);
  if (object != nullptr) {
    const Id word = interface_.word_type(*object);
    stored_type = type->isVectorTy() ? out_.vector_type(word, 4) : word;
  }
  const bool recasts = stored_type != out_.type(type);
  Words operands{pointer(access)};
  if (!loads) {
    const Value* const stored = access.getOperand(0);
    // A shader without 8- and 16-bit arithmetic may not have such constants either.
    if (isa<Constant>(stored) && (type->isIntegerTy(8) || type->isIntegerTy(16))) {
      const std::uint32_t number = isa<ConstantInt>(stored) ? cast<ConstantInt>(stored)->getZExtValue() : 0;
      operands.push_back(out_.compute(spv::OpUConvert, stored_type, {out_.number(number)}));
    } else {
      operands.push_back(recasts ? out_.compute(spv::OpBitcast, stored_type, {value_(stored)}) : value_(stored));
    }
  }
  operands.push_back(mask);
  append_range(operands, after_mask);
  if (!loads) {
    out_.add(Assembler::code, spv::OpStore, operands);
    return 0;
  }
  const Id loaded = out_.compute(spv::OpLoad, stored_type, operands);
  return recasts ? out_.compute(spv::OpBitcast, out_.type(type), {loaded}) : loaded;
}

Id InstructionWriter::atomic_access(const Instruction& access) {
  Type* const type = accessed_type(access);
  if (type->isIntegerTy(64)) out_.require(spv::CapabilityInt64Atomics);
  if (type->isFloatTy()) out_.require(spv::CapabilityAtomicFloat32AddEXT, "SPV_EXT_shader_atomic_float_add");
  if (type->isDoubleTy()) out_.require(spv::CapabilityAtomicFloat64AddEXT, "SPV_EXT_shader_atomic_float_add");
  const Id relaxed = out_.number(spv::MemorySemanticsMaskNone);
  Words operands{pointer(access),
                 out_.number(location_of(access).object == nullptr ? spv::ScopeQueueFamily : spv::ScopeWorkgroup),
                 relaxed};
  if (isa<LoadInst>(access)) {
    // Without Volatile, a driver may hoist the load out of a polling loop.
    operands.back() = out_.number(spv::MemorySemanticsVolatileMask);
    return out_.compute(spv::OpAtomicLoad, out_.type(type), operands);
  }
  if (isa<StoreInst>(access)) {
    operands.push_back(value_(access.getOperand(0)));
    out_.add(Assembler::code, spv::OpAtomicStore, operands);
    return 0;
  }
  if (isa<AtomicCmpXchgInst>(access)) {
    operands.append({relaxed, value_(access.getOperand(2)), value_(access.getOperand(1))});
    return out_.compute(spv::OpAtomicCompareExchange, out_.type(type), operands);
  }
  operands.push_back(value_(access.getOperand(1)));
  return out_.compute(op_of(cast<AtomicRMWInst>(access).getOperation()), out_.type(type), operands);
}

}  // namespace weft::compiler
