// How the stand-in reports a misuse of Metal.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <sstream>

namespace stand_in {

/// Ends the process, as Metal's validation layer does, so that no caller can ignore it.
template <class... Parts> [[noreturn]] void reject(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  std::fprintf(stderr, "Metal stand-in: %s\n", message.str().c_str());
  std::abort();
}

template <class... Parts> void require(bool condition, const Parts&... parts) {
  if (!condition) reject(parts...);
}

}  // namespace stand_in
