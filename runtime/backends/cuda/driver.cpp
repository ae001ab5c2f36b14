#include "runtime/backends/cuda/driver.hpp"

#include "runtime/message.hpp"

#include <dlfcn.h>

namespace weft::runtime::cuda {

Driver Driver::open() {
  void* const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) fail(errc::unsupported, "NVIDIA's driver is not installed (", dlerror(), ")");
  const auto bind = [&]<class Function>(Function*& function, const char* symbol) {
    function = reinterpret_cast<Function*>(dlsym(library, symbol));
    if (function == nullptr) fail(errc::unsupported, "NVIDIA's driver is too old: it lacks ", symbol);
  };
  Driver driver;
#define WEFT_BIND(member, symbol, ...) bind(driver.member, #symbol);
  WEFT_CUDA_FUNCTIONS(WEFT_BIND)
#undef WEFT_BIND

  const Result started = driver.init(0);
  if (started == Result::no_device)
    fail(errc::unsupported, "NVIDIA's driver finds no GPU, or CUDA_VISIBLE_DEVICES hides them all");
  if (started != Result::success) fail(errc::unsupported, "NVIDIA's driver does not start: ", driver.explain(started));
  return driver;
}

std::string Driver::explain(Result result) const {
  const char* name = nullptr;
  const char* words = nullptr;
  if (error_name(result, &name) != Result::success || error_string(result, &words) != Result::success)
    return concat("CUDA error ", static_cast<unsigned>(result));
  return concat(words, " (", name, ")");
}

}  // namespace weft::runtime::cuda
