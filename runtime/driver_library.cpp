#include "runtime/driver_library.hpp"

#include "runtime/message.hpp"

#include <dlfcn.h>

namespace weft::runtime {

DriverLibrary::DriverLibrary(std::string title, std::span<const std::string> files) : title_(std::move(title)) {
  constexpr int mode = RTLD_NOW | RTLD_LOCAL;
  // Two versions of one driver would fight over the device.
  for (const std::string& file : files)
    if (handle_ == nullptr) handle_ = dlopen(file.c_str(), mode | RTLD_NOLOAD);
  was_loaded_ = handle_ != nullptr;
  std::string problem;
  for (const std::string& file : files) {
    if (handle_ == nullptr) handle_ = dlopen(file.c_str(), mode);
    if (handle_ != nullptr) return;
    // A library that is there and does not load says more than one that is missing.
    const std::string reason = dlerror();
    if (problem.empty() || !reason.starts_with(file + ": cannot open")) problem = reason;
  }
  fail(errc::unsupported, title_, " is not installed (", problem, ")");
}

void* DriverLibrary::find(const char* symbol) const {
  void* const address = dlsym(handle_, symbol);
  if (address == nullptr) fail(errc::unsupported, title_, " is too old: it lacks ", symbol);
  return address;
}

}  // namespace weft::runtime
