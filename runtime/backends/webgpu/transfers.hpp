// Copies and fills of any offset and size. WebGPU itself moves only whole words, and only between two buffers.
#pragma once

#include "runtime/backends/webgpu/memory.hpp"

namespace weft::runtime::webgpu {

/// The functions are those of `backend::Stream`.
class Transfers {
 public:
  Transfers(Encoder& encoder, Memory& memory, bool is_software)
      : encoder_(encoder), memory_(memory), is_software_(is_software) {}
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;
  ~Transfers();

  /// No longer needs `from` once it returns.
  void upload(Address to, std::span<const std::byte> from);
  void download(std::byte* to, Address from, std::size_t bytes);
  /// The rows are all in device memory.
  void copy(const backend::Rows& rows);
  /// Gives each byte the value that it would have in an aligned `word`.
  void fill(Address to, std::size_t bytes, std::uint32_t word);

 private:
  void patch(Address to, std::span<const std::byte> bytes);
  bool copy_quads(Address to, Address from, std::size_t bytes);
  void copy_piece(const backend::Rows& rows);
  void run(Pipeline& pipeline, std::string_view source, std::span<const std::uint32_t> inputs,
           std::span<const BufferRange> ranges, std::uint64_t threads);

  Encoder& encoder_;
  Memory& memory_;
  const bool is_software_;
  Pipeline filler_ = Pipeline::none, copier_ = Pipeline::none, mover_ = Pipeline::none;
};

}  // namespace weft::runtime::webgpu
