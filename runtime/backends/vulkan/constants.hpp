// Device memory for kernels' constant tables.
#pragma once

#include "runtime/backends/vulkan/memory.hpp"

namespace weft::runtime::vulkan {

/// Packs constant tables into shared chunks, since a driver may allow only 4,096 allocations. Nothing is ever freed.
class Constants {
 public:
  Constants(Context& context, Memory& memory) : context_(context), memory_(memory) {}

  /// Uploads a table and returns its address, or 0 if it is empty. Any stream may read it afterwards.
  Address upload(std::string_view bytes);

 private:
  Context& context_;
  Memory& memory_;
  std::mutex mutex_;
  std::unique_ptr<backend::Stream> stream_;
  Address next_ = 0, end_ = 0;
};

}  // namespace weft::runtime::vulkan
