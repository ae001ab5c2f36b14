#include "compiler/optimise/copies.hpp"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

namespace weft::compiler {
namespace {

constexpr Align widest_vector = Align::Constant<16>(), widest_scalar = Align::Constant<4>();
constexpr std::uint64_t max_pieces = 32;

Type* piece_type(IRBuilderBase& builder, std::uint64_t bytes) {
  if (bytes <= 4) return builder.getIntNTy(bytes * 8);
  return FixedVectorType::get(builder.getInt32Ty(), bytes / 4);
}

Align common_alignment(const MemIntrinsic& operation) {
  const auto* const copy = dyn_cast<MemTransferInst>(&operation);
  const Align destination = operation.getDestAlign().valueOrOne();
  return copy != nullptr ? std::min(destination, copy->getSourceAlign().valueOrOne()) : destination;
}

/// Returns `start + offset` as an unfolded instruction, so that its base stays the operation's own pointer.
Value* after(IRBuilderBase& builder, Value* start, Value* offset) {
  return builder.Insert(GetElementPtrInst::Create(builder.getInt8Ty(), start, {offset}));
}

/// What the operation writes at this offset.
Value* source_piece(IRBuilderBase& builder, MemIntrinsic& operation, Value* offset, std::uint64_t bytes,
                    Align alignment) {
  if (auto* copy = dyn_cast<MemTransferInst>(&operation)) {
    LoadInst* const load = builder.CreateAlignedLoad(
        piece_type(builder, bytes), after(builder, copy->getRawSource(), offset), alignment, operation.isVolatile());
    load->setAAMetadata(operation.getAAMetadata());
    return load;
  }
  Type* const word = builder.getIntNTy(std::min<std::uint64_t>(bytes, 4) * 8);
  Value* const repeated = builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(operation).getValue(), word),
                                            builder.getInt(APInt::getSplat(word->getIntegerBitWidth(), APInt(8, 1))));
  return bytes <= 4 ? repeated : builder.CreateVectorSplat(bytes / 4, repeated);
}

void store_piece(IRBuilderBase& builder, MemIntrinsic& operation, Value* offset, Value* piece, Align alignment) {
  builder.CreateAlignedStore(piece, after(builder, operation.getRawDest(), offset), alignment, operation.isVolatile())
      ->setAAMetadata(operation.getAAMetadata());
}

/// Expands a short operation into straight-line accesses, and returns false if it is too long.
bool expand_straight(MemIntrinsic& operation, Align widest) {
  const auto* const length = dyn_cast<ConstantInt>(operation.getLength());
  const Align alignment = common_alignment(operation);
  const std::uint64_t width = std::min(alignment, widest).value();
  if (length == nullptr || length->getZExtValue() > width * max_pieces) return false;

  IRBuilder<> builder(&operation);
  // All loads come first, since the ranges may overlap.
  SmallVector<std::pair<std::uint64_t, Value*>> pieces;
  for (std::uint64_t offset = 0, bytes = 0; offset < length->getZExtValue(); offset += bytes) {
    bytes = std::min(width, bit_floor(length->getZExtValue() - offset));
    pieces.emplace_back(
        offset, source_piece(builder, operation, builder.getInt64(offset), bytes, commonAlignment(alignment, offset)));
  }
  for (const auto& [offset, piece] : pieces)
    store_piece(builder, operation, builder.getInt64(offset), piece, commonAlignment(alignment, offset));
  operation.eraseFromParent();
  return true;
}

/// Adds a loop over whole pieces, and leaves the last bytes to the operation itself.
void loop_over_pieces(MemIntrinsic& operation, Align widest) {
  const Align width = std::min(common_alignment(operation), widest);
  const auto* const known = dyn_cast<ConstantInt>(operation.getLength());
  if (isa<MemMoveInst>(operation) || width == 1 || (known != nullptr && known->getZExtValue() < 128)) return;

  IRBuilder<> builder(&operation);
  Value* const pieces = builder.CreateLShr(operation.getLength(), Log2(width));
  Instruction* const any = SplitBlockAndInsertIfThen(builder.CreateIsNotNull(pieces), operation.getIterator(), false);
  const auto [body, index] = SplitBlockAndInsertSimpleForLoop(pieces, any->getIterator());
  builder.SetInsertPoint(body);
  Value* const offset = builder.CreateMul(index, ConstantInt::get(index->getType(), width.value()));
  store_piece(builder, operation, offset, source_piece(builder, operation, offset, width.value(), width), width);

  builder.SetInsertPoint(&operation);
  Value* const done = builder.CreateShl(pieces, Log2(width));
  operation.setLength(builder.CreateSub(operation.getLength(), done));
  operation.setAttributes({});
  operation.setDest(after(builder, operation.getRawDest(), done));
  if (auto* copy = dyn_cast<MemTransferInst>(&operation)) copy->setSource(after(builder, copy->getRawSource(), done));
}

}  // namespace

void expand_small_copies(Function& function) {
  // A thread's own variables may yet become registers, which the optimiser sees best in a memcpy.
  for (MemTransferInst* copy : all<MemTransferInst>(function))
    if (!isa<AllocaInst>(getUnderlyingObject(copy->getRawDest())) &&
        !isa<AllocaInst>(getUnderlyingObject(copy->getRawSource())))
      expand_straight(*copy, widest_vector);
}

void expand_long_copies(Function& function) {
  for (MemIntrinsic* operation : all<MemIntrinsic>(function)) loop_over_pieces(*operation, widest_vector);
  for (MemMoveInst* move : all<MemMoveInst>(function)) {
    if (expand_straight(*move, widest_vector)) continue;
    // LLVM 22 silently drops a memmove between two address spaces, so both sides become generic.
    IRBuilder<> builder(move);
    Value* const to = builder.CreateAddrSpaceCast(move->getRawDest(), builder.getPtrTy());
    Value* const from = builder.CreateAddrSpaceCast(move->getRawSource(), builder.getPtrTy());
    auto* const generic = cast<MemMoveInst>(builder.CreateMemMove(
        to, move->getDestAlign(), from, move->getSourceAlign(), move->getLength(), move->isVolatile()));
    expandMemMoveAsLoop(generic, TargetTransformInfo(function.getDataLayout()));
    generic->eraseFromParent();
    move->eraseFromParent();
  }
}

void expand_all_copies(Function& function) {
  const TargetTransformInfo bytewise(function.getDataLayout());
  for (MemIntrinsic* operation : all<MemIntrinsic>(function)) {
    if (expand_straight(*operation, widest_scalar)) continue;
    loop_over_pieces(*operation, widest_scalar);
    if (expand_straight(*operation, widest_scalar)) continue;
    if (auto* move = dyn_cast<MemMoveInst>(operation)) {
      expandMemMoveAsLoop(move, bytewise);
    } else if (auto* copy = dyn_cast<MemCpyInst>(operation)) {
      expandMemCpyAsLoop(copy, bytewise);
    } else {
      expandMemSetAsLoop(cast<MemSetInst>(operation));
    }
    operation->eraseFromParent();
  }
}

}  // namespace weft::compiler
