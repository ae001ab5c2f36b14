// Device memory for kernels' constant tables.
#pragma once

#include "runtime/backends/vulkan/memory.hpp"

namespace weft::runtime::vulkan {

/// Packs them into shared chunks, since a driver may allow only 4,096 allocations. Nothing is ever freed.
class Constants {
 public:
  Constants(Context& context, Memory& memory) : context_(context), memory_(memory) {}

  /// Gives their address, or 0 for no bytes. Any stream may read them from then on.
  Address place(std::string_view bytes);

 private:
  Context& context_;
  Memory& memory_;
  std::mutex mutex_;
  std::unique_ptr<backend::Stream> stream_;
  Address next_ = 0, end_ = 0;
};

}  // namespace weft::runtime::vulkan
