#include "runtime/backends/rocm/driver.hpp"

#include "runtime/backends/backend.hpp"
#include "runtime/core/message.hpp"
#include "runtime/os/driver_library.hpp"
#include "runtime/os/environment.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <sstream>
#include <vector>

namespace weft::runtime::rocm {
namespace {

/// The folders in `parent` whose names are `prefix` and a version, newest first.
std::vector<std::string> versioned_folders(const std::filesystem::path& parent, std::string_view prefix) {
  std::multimap<std::vector<unsigned>, std::string, std::greater<>> by_version;
  std::error_code is_missing;
  for (const std::filesystem::path& folder : std::filesystem::directory_iterator(parent, is_missing)) {
    const std::string name = folder.filename();
    if (!name.starts_with(prefix)) continue;
    std::vector<unsigned> version;
    std::istringstream numbers(name.substr(prefix.size()));
    for (unsigned number = 0; numbers >> number; numbers.ignore()) version.push_back(number);
    by_version.emplace(version, folder);
  }
  std::vector<std::string> folders;
  for (const auto& [version, folder] : by_version) folders.push_back(folder);
  return folders;
}

/// Returns the files to try for HIP. ROCm's installers do not tell the dynamic loader where they put the library.
std::vector<std::string> library_files() {
  const char* const chosen = trusted_variable("ROCM_PATH");
  const bool is_chosen = chosen != nullptr && *chosen == '/';
  std::vector<std::string> roots = {is_chosen ? chosen : "/opt/rocm"};
  std::ranges::copy(versioned_folders(roots.front(), "core-"), std::back_inserter(roots));
  if (!is_chosen) std::ranges::copy(versioned_folders("/opt", "rocm-"), std::back_inserter(roots));
  std::vector<std::string> files = {"libamdhip64.so.7", "libamdhip64.so.6"};
  for (const std::string& root : roots)
    for (const int version : {7, 6}) files.push_back(concat(root, "/lib/libamdhip64.so.", version));
  return files;
}

template <class Returned, class... Parameters> void refuse(Returned (*&function)(Parameters...)) {
  if constexpr (std::is_same_v<Returned, Result>) function = [](Parameters...) { return Result::deinitialized; };
}

template <class... Functions> void succeed(Functions&... functions) {
  ((functions = [](auto...) { return Result::success; }), ...);
}

}  // namespace

Driver Driver::open() {
  const DriverLibrary library("AMD's HIP runtime, version 6 or 7,", library_files());
  Driver driver;
#define WEFT_BIND(member, symbol, ...) library.bind(driver.member, #symbol);
  WEFT_HIP_FUNCTIONS(WEFT_BIND)
#undef WEFT_BIND
  driver.is_shared = library.was_loaded();
  return driver;
}

Driver Driver::closed() const {
  Driver driver = *this;
#define WEFT_REFUSE(member, ...) refuse(driver.member);
  WEFT_HIP_FUNCTIONS(WEFT_REFUSE)
#undef WEFT_REFUSE
  succeed(driver.current_context, driver.set_current_context, driver.finish_stream, driver.query_stream,
          driver.wait_for_event, driver.query_event, driver.destroy_stream, driver.destroy_event, driver.free);
  return driver;
}

std::string Driver::explain(Result result) const { return concat(error_string(result), " (", error_name(result), ")"); }

Result Driver::copy_rows(const backend::Rows& rows, StreamHandle stream) const {
  using Direction = backend::Rows::Direction;
  const CopyKind kind = rows.direction == Direction::upload     ? CopyKind::upload
                        : rows.direction == Direction::download ? CopyKind::download
                                                                : CopyKind::copy;
  return copy_pitched(reinterpret_cast<void*>(rows.to), rows.to_pitch, reinterpret_cast<const void*>(rows.from),
                      rows.from_pitch, rows.bytes, rows.count, kind, stream);
}

Result Driver::copy_to_peer(DevicePointer to, int to_device, DevicePointer from, int from_device, std::size_t bytes,
                            StreamHandle stream) const {
  return copy_between_devices(reinterpret_cast<void*>(to), to_device, reinterpret_cast<const void*>(from), from_device,
                              bytes, stream);
}

Result Driver::wait_for_word(StreamHandle stream, std::uint32_t* word, std::uint32_t value) const {
  return wait_for_value(stream, word, value, wait_for_at_least, /*mask*/ UINT32_MAX);
}

errc Driver::code_of(Result result) {
  switch (result) {
    case Result::out_of_memory: return errc::out_of_memory;
    case Result::invalid_value:
    case Result::not_found:
    case Result::already_locked:
    case Result::invalid_configuration:
    case Result::launch_out_of_resources: return errc::invalid_argument;
    case Result::ecc_uncorrectable:
    case Result::illegal_address:
    case Result::launch_timeout:
    case Result::device_assert:
    case Result::launch_failed: return errc::device_lost;
    default: return errc::unsupported;
  }
}

}  // namespace weft::runtime::rocm
