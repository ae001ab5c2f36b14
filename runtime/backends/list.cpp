#include "runtime/backends/backend.hpp"

namespace weft::runtime::backend {

std::span<const Backend> all() {
#define WEFT_REGISTRATION_OF(name) name::registration,
  static const Backend backends[] = {WEFT_TARGETS_BY_PREFERENCE(WEFT_REGISTRATION_OF)};
#undef WEFT_REGISTRATION_OF
  return backends;
}

}  // namespace weft::runtime::backend
