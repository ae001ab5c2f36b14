// Environment variables that name files to load or write.
#pragma once

#include <unistd.h>
#include <cstdlib>

namespace weft::runtime {

/// Returns an environment variable, or null in a privileged program such as a setuid one.
inline const char* trusted_variable(const char* name) {
#ifdef __APPLE__
  return issetugid() != 0 ? nullptr : std::getenv(name);
#else
  return secure_getenv(name);
#endif
}

}  // namespace weft::runtime
