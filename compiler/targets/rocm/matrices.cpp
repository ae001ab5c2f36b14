#include "compiler/ir/matrices.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/targets/rocm/instructions.hpp"
#include "contract/kernel.hpp"

#include <llvm/IR/IntrinsicsAMDGPU.h>

namespace weft::compiler {
namespace {

using namespace Intrinsic;
using tiles::element;

/// Packs 32-bit words into a vector of `lane`, or into a scalar if they fill only one element.
Value* join_words(IRBuilderBase& builder, ArrayRef<Value*> words, Type* lane) {
  Value* vector = PoisonValue::get(FixedVectorType::get(builder.getInt32Ty(), words.size()));
  for (const auto [index, word] : enumerate(words)) vector = builder.CreateInsertElement(vector, word, index);
  const unsigned count = words.size() * 32 / lane->getPrimitiveSizeInBits();
  return builder.CreateBitCast(vector, count == 1 ? lane : FixedVectorType::get(lane, count));
}

struct MatrixInstruction {
  ID id;
  Type* lane;      ///< the element type of its operands
  unsigned parts;  ///< how many instructions cover the product's depth
};

MatrixInstruction choose(IRBuilderBase& builder, element type, bool is_mfma, unsigned version) {
  switch (type) {
    case element::half:
      return {is_mfma ? amdgcn_mfma_f32_16x16x16f16 : amdgcn_wmma_f32_16x16x16_f16, builder.getHalfTy(), 1};
    case element::bfloat16:
      return {is_mfma ? amdgcn_mfma_f32_16x16x16bf16_1k : amdgcn_wmma_f32_16x16x16_bf16, builder.getInt16Ty(), 1};
    case element::tf32: return {amdgcn_mfma_f32_16x16x4f32, builder.getFloatTy(), 2};
    default:
      if (is_mfma && version >= 940) return {amdgcn_mfma_i32_16x16x32_i8, builder.getInt64Ty(), 1};
      return {is_mfma ? amdgcn_mfma_i32_16x16x16i8 : amdgcn_wmma_i32_16x16x16_iu8, builder.getInt32Ty(), 2};
  }
}

/// Emits the MFMA or WMMA instructions for a `multiply_matrices`, and returns the result as a vector of words.
Value* multiply(CallInst& product, unsigned version) {
  IRBuilder<> builder(&product);
  const element type = element_of(product);
  const bool is_mfma = family_of(product) == tiles::family::cdna;
  const MatrixInstruction instruction = choose(builder, type, is_mfma, version);
  const SmallVector<Value*> sums = operand_words(product, tile_role::sum);
  Value* sum = join_words(builder, sums, type == element::int8 ? builder.getInt32Ty() : builder.getFloatTy());
  for (unsigned part = 0; part < instruction.parts; ++part) {
    const auto operand = [&](tile_role role) {
      const SmallVector<Value*> words = operand_words(product, role);
      const std::size_t count = words.size() / instruction.parts;
      return join_words(builder, ArrayRef(words).slice(part * count, count), instruction.lane);
    };
    Value *const a = operand(tile_role::left), *const b = operand(tile_role::right), *const zero = builder.getInt32(0);
    SmallVector<Value*> arguments{a, b, sum};
    if (is_mfma) arguments.append(3, zero);
    if (!is_mfma && type == element::int8)
      arguments = {builder.getTrue(), a, builder.getTrue(), b, sum, builder.getFalse()};
    sum = builder.CreateIntrinsic(sum->getType(), instruction.id, arguments);
  }
  return builder.CreateBitCast(sum, FixedVectorType::get(builder.getInt32Ty(), sums.size()));
}

}  // namespace

void lower_rocm_matrices(Function& entry, const image::Variant& variant) {
  Value* result = nullptr;
  for (CallInst* call : all<CallInst>(entry)) {
    if (builtin_of(*call) == Builtin::multiply_matrices) {
      result = multiply(*call, variant.min_version);
      call->eraseFromParent();
    } else if (builtin_of(*call) == Builtin::matrix_word) {
      replace(*call, IRBuilder<>(call).CreateExtractElement(result, call->getArgOperand(0)));
    }
  }
}

}  // namespace weft::compiler
