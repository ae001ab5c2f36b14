#include "compiler/targets/opencl/workarounds/merges.hpp"

#include "compiler/ir/objects.hpp"
#include "compiler/targets/common/workarounds.hpp"

namespace weft::compiler {
namespace {

constexpr std::size_t max_merges = 200;
constexpr unsigned slot_bytes = 8;

}  // namespace

void keep_merges_in_memory(Function& entry) {
  SmallVector<PHINode*> merges = all<PHINode>(entry);
  erase_if(merges, [](const PHINode* merge) { return merge->getType()->isVectorTy(); });
  if (merges.size() <= max_merges) return;
  Value* const zero = opaque_zero(entry);
  IRBuilder<> builder(&entry.front(), entry.front().begin());
  Value* const array = builder.CreateAlloca(ArrayType::get(builder.getIntNTy(8 * slot_bytes), merges.size()));
  for (const auto [index, merge] : enumerate(merges)) {
    const auto slot = [&] {
      return create_address(builder, {array, builder.CreateAdd(zero, builder.getInt32(index * slot_bytes))});
    };
    const bool is_flag = merge->getType()->isIntegerTy(1);
    for (const auto [value, from] : zip(merge->incoming_values(), merge->blocks())) {
      if (isa<UndefValue>(value)) continue;
      builder.SetInsertPoint(from->getTerminator());
      Value* const stored =
          is_flag ? builder.CreateSelect(value, builder.getInt32(1), builder.getInt32(0)) : value.get();
      builder.CreateStore(stored, slot(), true);
    }
    builder.SetInsertPoint(merge->getParent()->getFirstInsertionPt());
    Value* const loaded = builder.CreateLoad(is_flag ? builder.getInt32Ty() : merge->getType(), slot(), true);
    replace(*merge, is_flag ? builder.CreateIsNotNull(loaded) : loaded);
  }
}

}  // namespace weft::compiler
