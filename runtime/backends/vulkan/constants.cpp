#include "runtime/backends/vulkan/constants.hpp"

#include "runtime/backends/vulkan/stream.hpp"
#include "runtime/core/message.hpp"

namespace weft::runtime::vulkan {

Address Constants::upload(std::string_view bytes) {
  constexpr std::size_t chunk_granularity = std::size_t{2} << 20;
  if (bytes.empty()) return 0;
  const std::size_t size = round_up(bytes.size(), detail::abi::buffer_alignment);

  const std::lock_guard lock(mutex_);
  if (size > end_ - next_) {
    const std::size_t chunk_bytes = round_up(size, chunk_granularity);
    const Address chunk = memory_.allocate(chunk_bytes);
    if (chunk == 0) fail(errc::out_of_memory, "out of memory for a kernel's constants on ", context_.name());
    next_ = chunk;
    end_ = chunk + chunk_bytes;
  }
  const Address address = std::exchange(next_, next_ + size);
  if (!stream_) stream_ = make_stream(context_, memory_, priority::normal);
  stream_->upload(address, bytes.data(), bytes.size());
  stream_->finish();
  return address;
}

}  // namespace weft::runtime::vulkan
