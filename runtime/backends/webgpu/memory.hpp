// The buffers of an open device: the pool's chunks, and those that commands borrow.
#pragma once

#include "runtime/backends/webgpu/binding_plan.hpp"
#include "runtime/backends/webgpu/encoder.hpp"

#include <unordered_map>

namespace weft::runtime::webgpu {

class Memory {
 public:
  Memory(Encoder& encoder, const Limits& limits) : encoder_(encoder), limits_(limits) {}
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  /// Returns the virtual range of a new chunk, or 0 if memory is exhausted.
  Address allocate(std::size_t bytes);
  void free(Address chunk);
  bool has(Address address) const { return chunks_.contains(range_of(address)); }
  /// The span must be in a chunk, or be the `placeholder`.
  BufferRange resolve(Span span);

  /// Returns one of several storage buffers that commands may use for themselves. It has at least `bytes`, and lasts
  /// until the next call for that index. Throws if memory is exhausted.
  Buffer scratch(std::size_t index, std::uint64_t bytes);
  void trim();

 private:
  Encoder& encoder_;
  const Limits& limits_;
  std::unordered_map<Address, Buffer> chunks_;
  std::vector<BufferRange> scratch_;
  Buffer placeholder_ = Buffer::none;
};

}  // namespace weft::runtime::webgpu
