#include "runtime/backends/metal/transfers.hpp"

#include <algorithm>

namespace weft::runtime::metal {
namespace {

constexpr const char* subject = "Weft's own copy and fill";

// A thread writes what lies between `first` and `end` of one aligned block of 16 bytes.
constexpr const char* source = R"(#include <metal_stdlib>
using namespace metal;

struct Span { uint first, end, operand; };

kernel void weft_fill(
    device uchar* to [[buffer(0)]],
    constant Span& span [[buffer(1)]],
    uint block [[thread_position_in_grid]]) {
  const uint first = max(block * 16u, span.first), end = min(block * 16u + 16u, span.end), word = span.operand;
  if (first + 16u == end) {
    *(device uint4*)(to + first) = uint4(word, word, word, word);
  } else {
    for (uint i = first; i < end; ++i) to[i] = (uchar)(word >> (i % 4u * 8u));
  }
}

kernel void weft_copy(
    device uchar* to [[buffer(0)]],
    constant Span& span [[buffer(1)]],
    const device uchar* __restrict from [[buffer(2)]],
    uint block [[thread_position_in_grid]]) {
  const uint first = max(block * 16u, span.first), end = min(block * 16u + 16u, span.end);
  const uint distance = span.operand - span.first;
  if (first + 16u == end && distance == 0u) {
    *(device uint4*)(to + first) = *(const device uint4*)(from + first);
  } else {
    for (uint i = first; i < end; ++i) to[i] = from[i + distance];
  }
}
)";

struct Span {
  std::uint32_t first, end;
  std::uint32_t operand;  ///< the word to fill with, or the first byte to copy
};

constexpr std::size_t block_bytes = 16;
/// Keeps a dispatch's offsets within 32 bits.
constexpr std::size_t piece_bytes = std::size_t{1} << 30;
/// Below this, leaving the compute encoder costs more than a blit gains.
constexpr std::size_t min_blit_bytes = 64 << 10;
constexpr UInt group_threads = 256;

BufferOffset block_of(BufferOffset place) { return {place.buffer, place.offset - place.offset % block_bytes}; }

void dispatch(Commands& commands, const Pipeline& pipeline, BufferOffset to, std::size_t bytes, std::uint32_t operand) {
  const auto first = static_cast<std::uint32_t>(to.offset % block_bytes);
  const Span span{first, static_cast<std::uint32_t>(first + bytes), operand};
  const UInt blocks = divide_up(span.end, block_bytes), threads = std::min(blocks, group_threads);
  Id encoder = commands.compute_encoder();
  api().set_pipeline(encoder, pipeline.state.get());
  commands.set_buffer(block_of(to), 0);
  api().set_bytes(encoder, &span, sizeof span, 1);
  api().dispatch(encoder, {divide_up(blocks, threads), 1, 1}, {threads, 1, 1});
}

}  // namespace

Transfers::Transfers(const Gpu& gpu) : Transfers(gpu, Library::compile(gpu, source, MTLLanguageVersion3_0, subject)) {}

Transfers::Transfers(const Gpu& gpu, const Library& library)
    : copy_(gpu, library.function("weft_copy"), group_threads, subject),
      fill_(gpu, library.function("weft_fill"), group_threads, subject) {}

void Transfers::copy(Commands& commands, BufferOffset to, BufferOffset from, std::size_t bytes) const {
  const bool blits = bytes >= min_blit_bytes && (to.offset | from.offset) % 4 == 0;
  for (std::size_t done = 0, size = 0; done < bytes; done += size) {
    size = std::min(piece_bytes, bytes - done);
    if (blits && size >= 4) {
      size -= size % 4;
      commands.blit_copy(to + done, from + done, size);
    } else {
      commands.set_buffer(block_of(from + done), 2);
      dispatch(commands, copy_, to + done, size, (from.offset + done) % block_bytes);
    }
  }
}

void Transfers::fill(Commands& commands, BufferOffset to, std::size_t bytes, std::uint32_t word) const {
  for (std::size_t done = 0; done < bytes; done += piece_bytes)
    dispatch(commands, fill_, to + done, std::min(piece_bytes, bytes - done), word);
}

}  // namespace weft::runtime::metal
