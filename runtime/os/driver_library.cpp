#include "runtime/os/driver_library.hpp"

#include "runtime/core/message.hpp"

#include <dlfcn.h>
#include <cerrno>
#include <cstring>

namespace weft::runtime {
namespace {

/// Returns whether a `dlerror` message says that the file itself is missing, and not one of its dependencies.
bool says_missing(const std::string& reason, const std::string& file) {
#ifdef __APPLE__
  return reason.find(file + "' (no such file") != std::string::npos && reason.find("not loaded") == std::string::npos;
#else
  return reason.starts_with(file + ": cannot open") && reason.ends_with(std::strerror(ENOENT));
#endif
}

}  // namespace

DriverLibrary::DriverLibrary(std::string title, std::span<const std::string> files) : title_(std::move(title)) {
  constexpr int mode = RTLD_NOW | RTLD_LOCAL;
  // Two versions of one driver would fight over the device.
  for (const std::string& file : files)
    if (handle_ == nullptr) handle_ = dlopen(file.c_str(), mode | RTLD_NOLOAD);
  was_loaded_ = handle_ != nullptr;
  std::string absence, failure;
  for (const std::string& file : files) {
    if (handle_ == nullptr) handle_ = dlopen(file.c_str(), mode);
    if (handle_ != nullptr) return;
    const std::string reason = dlerror();
    std::string& kept = says_missing(reason, file) ? absence : failure;
    if (kept.empty()) kept = reason;
  }
  if (!failure.empty()) fail(errc::unsupported, title_, " is installed but does not load: ", failure);
  fail(errc::unsupported, title_, " is not installed (", absence, ")");
}

void* DriverLibrary::find_if_present(const char* symbol) const { return dlsym(handle_, symbol); }

void* DriverLibrary::find(const char* symbol) const {
  void* const address = find_if_present(symbol);
  if (address == nullptr) fail(errc::unsupported, title_, " is too old: it lacks ", symbol);
  return address;
}

}  // namespace weft::runtime
