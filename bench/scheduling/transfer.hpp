// What the peer copies, between memory of its own.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bench {

struct Transfer {
  enum class Kind : std::uint8_t { upload, download, on_device };

  std::size_t bytes;
  Kind kind;
};

}  // namespace bench
