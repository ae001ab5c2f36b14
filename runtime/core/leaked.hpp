// Process-wide singletons that stay usable while the process exits.
#pragma once

#include <mutex>

namespace weft::runtime {

/// Returns the process's only `T`, created on first use. It is never destroyed, so static destructors may use it.
template <class T> T& leaked() {
  static std::once_flag once;
  static T* instance = nullptr;
  std::call_once(once, [] { instance = new T; });
  return *instance;
}

}  // namespace weft::runtime
