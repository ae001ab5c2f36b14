// Recognises what a kernel reads from fixed places in its argument block.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// If the value is loaded from a fixed offset in the entry's first parameter, returns that offset.
inline std::optional<std::uint32_t> argument_offset_of(const Value& value) {
  const auto* const load = dyn_cast<LoadInst>(&value);
  if (load == nullptr) return std::nullopt;
  std::int64_t offset = 0;
  const Value* const base = GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, load->getDataLayout());
  return base == load->getFunction()->getArg(0) && offset >= 0 ? std::optional<std::uint32_t>(offset) : std::nullopt;
}

}  // namespace weft::compiler
