// What the peer copies, between memory of its own.
#pragma once

#include <cstddef>

namespace bench {

struct Transfer {
  std::size_t bytes;
  bool uploads;
};

}  // namespace bench
