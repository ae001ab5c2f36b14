// PTX's texture and surface instructions. They are inline assembly, since LLVM's intrinsics have no cache operators.
#include "compiler/ir/textures.hpp"
#include "compiler/targets/cuda/instructions.hpp"

#include <llvm/IR/InlineAsm.h>

namespace weft::compiler {
namespace {

/// Collects the operands of one instruction. Each function returns the text that names those it has added.
class PtxInstruction {
 public:
  explicit PtxInstruction(IRBuilderBase& builder) : builder_(builder) {}

  /// Must come before any input.
  std::string outputs(unsigned count, Type* type) {
    results_.assign(count, type);
    return braced(map_to_vector(results_, [&](const Type* each) { return add("=" + constraint_of(*each)); }));
  }

  std::string input(Value* value) {
    inputs_.push_back(value);
    return add(constraint_of(*value->getType()));
  }

  std::string inputs(ArrayRef<Value*> values) {
    return braced(map_to_vector(values, [&](Value* value) { return input(value); }));
  }

  /// Emits the instruction, and returns its results as four words, or null if it has none.
  Value* finish(const std::string& text, MemoryEffects effects) {
    Type* const result = results_.empty()       ? builder_.getVoidTy()
                         : results_.size() == 1 ? results_.front()
                                                : StructType::get(builder_.getContext(), results_);
    auto* const type = FunctionType::get(result, map_to_vector(inputs_, std::mem_fn(&Value::getType)), false);
    CallInst* const call = builder_.CreateCall(
        InlineAsm::get(type, text, join(constraints_, ","), !effects.doesNotAccessMemory()), inputs_);
    call->setMemoryEffects(effects);
    call->setDoesNotThrow();
    call->addFnAttr(Attribute::WillReturn);
    if (results_.empty()) return nullptr;
    Value* words = Constant::getNullValue(FixedVectorType::get(builder_.getInt32Ty(), 4));
    for (unsigned i = 0; i < results_.size(); ++i) {
      Value* const word = results_.size() == 1 ? call : builder_.CreateExtractValue(call, i);
      words = builder_.CreateInsertElement(words, builder_.CreateZExt(word, builder_.getInt32Ty()), i);
    }
    return words;
  }

 private:
  static std::string constraint_of(const Type& type) {
    return type.isFloatTy() ? "f" : type.isIntegerTy(64) ? "l" : type.isIntegerTy(32) ? "r" : "h";
  }
  static std::string braced(ArrayRef<std::string> names) { return "{" + join(names, ", ") + "}"; }

  std::string add(std::string constraint) {
    constraints_.push_back(std::move(constraint));
    return "$" + utostr(constraints_.size() - 1);
  }

  IRBuilderBase& builder_;
  SmallVector<Type*> results_;
  SmallVector<Value*> inputs_;
  SmallVector<std::string> constraints_;
};

StringRef geometry_of(texture_shape shape) {
  return shape == texture_shape::plane ? "2d" : shape == texture_shape::layers ? "a2d" : "3d";
}

/// Adds the texture and its coordinates. PTX takes two or four coordinates, and a layer first.
std::string add_address(PtxInstruction& instruction, const CallInst& access, Value* x, Value* third) {
  Value* const y = access.getArgOperand(texture_operand::y);
  const texture_shape shape = texture_type_of(access).shape;
  const std::string handle = instruction.input(access.getArgOperand(texture_operand::native));
  return formatv("[{0}, {1}]", handle,
                 shape == texture_shape::plane    ? instruction.inputs({x, y})
                 : shape == texture_shape::layers ? instruction.inputs({third, x, y, y})
                                                  : instruction.inputs({x, y, third, third}));
}

Value* sample(IRBuilderBase& builder, const CallInst& access) {
  const auto [format, shape] = texture_type_of(access);
  PtxInstruction instruction(builder);
  const std::string channels = instruction.outputs(4, builder.getInt32Ty());
  std::string operands =
      add_address(instruction, access, access.getArgOperand(texture_operand::x),
                  access.getArgOperand(shape == texture_shape::layers ? texture_operand::layer : texture_operand::z));
  const bool has_level = constant_argument(access, texture_operand::has_level) != 0;
  if (has_level) operands += ", " + instruction.input(access.getArgOperand(texture_operand::level));
  const StringRef type = !format.is_integer() ? "f32" : format.kind == channel_kind::signed_integer ? "s32" : "u32";
  // No launch changes a texture that it samples.
  return instruction.finish(formatv("tex{0}.{1}.v4.{2}.f32 {3}, {4};", has_level ? ".level" : "", geometry_of(shape),
                                    type, channels, operands),
                            MemoryEffects::none());
}

Value* access_surface(IRBuilderBase& builder, const CallInst& access) {
  const auto [format, shape] = texture_type_of(access);
  const unsigned words = divideCeil(format.bytes(), 4), bits = std::min(format.bytes(), 4U) * 8;
  Type* const word = builder.getIntNTy(std::max(bits, 16U));
  const std::string type = formatv("{0}.b{1}.zero", words == 1 ? "" : ".v" + utostr(words), bits);
  const bool loads = builtin_of(access) == Builtin::load_texel;

  PtxInstruction instruction(builder);
  const auto stored = [&](unsigned i) {
    return builder.CreateTrunc(access.getArgOperand(texture_operand::first_word + i), word);
  };
  const std::string data =
      loads ? instruction.outputs(words, word) : instruction.inputs(map_to_vector(seq(words), stored));
  // A surface counts x in bytes.
  const std::string address =
      add_address(instruction, access,
                  builder.CreateMul(access.getArgOperand(texture_operand::x), builder.getInt32(format.bytes())),
                  access.getArgOperand(texture_operand::z));
  // The first-level cache does not see a launch's own stores to a surface, so loads pass it by with `.cg`.
  return instruction.finish(loads ? formatv("suld.b.{0}.cg{1} {2}, {3};", geometry_of(shape), type, data, address).str()
                                  : formatv("sust.b.{0}{1} {2}, {3};", geometry_of(shape), type, address, data).str(),
                            MemoryEffects::inaccessibleMemOnly());
}

}  // namespace

Value* access_cuda_texture(IRBuilderBase& builder, const CallInst& access) {
  return is_texel_access(access) ? access_surface(builder, access) : sample(builder, access);
}

}  // namespace weft::compiler
