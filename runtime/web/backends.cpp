// A web page's list of back ends.
#include "runtime/backends/backend.hpp"

namespace weft::runtime {
namespace {

[[noreturn]] void refuse() { throw error(errc::unsupported, "a web page has no target but webgpu"); }

backend::Backend in_page(target kind) {
  if (kind == target::webgpu) return webgpu::registration;
  return {kind, []() -> backend::Devices { refuse(); }};
}

}  // namespace

std::span<const backend::Backend> backend::all() {
#define WEFT_BACKEND_IN_PAGE(name) in_page(target::name),
  static const Backend backends[] = {WEFT_TARGETS_BY_PREFERENCE(WEFT_BACKEND_IN_PAGE)};
#undef WEFT_BACKEND_IN_PAGE
  return backends;
}

}  // namespace weft::runtime
