#include "compiler/targets/cpu/window.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace weft::compiler {

Window::Window(ArrayRef<std::int64_t> offsets, unsigned max_piece_size) : size_(max_piece_size) {
  const std::set<std::int64_t> sorted(offsets.begin(), offsets.end());
  SmallVector<std::pair<std::int64_t, std::int64_t>> clusters;  // first and last
  for (const std::int64_t offset : sorted) {
    if (clusters.empty() || offset - clusters.back().second > max_piece_size) clusters.emplace_back(offset, offset);
    clusters.back().second = offset;
  }
  for (const auto& [first, last] : clusters)
    size_ = std::min<std::uint64_t>(size_, bit_floor<std::uint64_t>(last - first + 1));
  for (const auto& [first, last] : clusters)
    for (std::int64_t start = first; start <= last; start += size_)
      starts_.push_back(std::min(start, last + 1 - size_));
}

int Window::position_of(std::int64_t offset) const {
  const auto* const piece = find_if(starts_, [&](std::int64_t start) { return offset < start + size_; });
  return static_cast<int>((piece - starts_.begin()) * size_ + offset - *piece);
}

Value* join(IRBuilderBase& builder, ArrayRef<Value*> vectors) {
  return vectors.size() == 1 ? vectors[0] : concatenateVectors(builder, vectors);
}

Value* pick(IRBuilderBase& builder, Value* vector, ArrayRef<int> positions) {
  const unsigned width = positions.size(), length = cast<FixedVectorType>(vector->getType())->getNumElements();
  const unsigned stride = length / width, first = positions[0];
  if (length != stride * width || stride < 4 || !has_single_bit(stride) || first >= stride ||
      positions != ArrayRef<int>(createStrideMask(first, stride, width)))
    return builder.CreateShuffleVector(vector, positions);
  const auto part = [&](unsigned index) {
    return builder.CreateShuffleVector(vector, createSequentialMask(index * width, width, 0));
  };
  SmallVector<Value*> parts = map_to_vector(seq(stride), part);
  for (unsigned choice = first; parts.size() > 1; choice /= 2) {
    for (const std::size_t index : seq(parts.size() / 2))
      parts[index] =
          builder.CreateShuffleVector(parts[2 * index], parts[2 * index + 1], createStrideMask(choice % 2, 2, width));
    parts.resize(parts.size() / 2);
  }
  return parts[0];
}

}  // namespace weft::compiler
