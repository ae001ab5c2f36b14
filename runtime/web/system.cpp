// What runtime/os and the background thread are in a web page, which has one thread, no libraries and no disk.
#include "runtime/os/system.hpp"
#include "runtime/core/background_work.hpp"
#include "runtime/core/message.hpp"
#include "runtime/os/disk_cache.hpp"
#include "runtime/os/driver_library.hpp"
#include "runtime/os/driver_lifetime.hpp"
#include "runtime/os/loaded_images.hpp"
#include "runtime/os/thread_stack.hpp"

#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
extern "C" const char __global_base[], __data_end[];
// NOLINTEND(bugprone-reserved-identifier)
extern "C" std::size_t emscripten_get_heap_max();

namespace weft::runtime {

std::uint32_t os::core_count() { return 1; }

std::uint64_t os::usable_memory_bytes() { return emscripten_get_heap_max(); }

/// The stack comes first, and fills from its end, so small numbers are no addresses in practice.
bool os::is_mapped(std::uintptr_t address) {
  return address >= reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) &&
         address < reinterpret_cast<std::uintptr_t>(sbrk(0));
}

os::StackRange os::live_stack() { return {}; }

bool is_in_loaded_image(std::uintptr_t address) {
  return address >= reinterpret_cast<std::uintptr_t>(__global_base) &&
         address < reinterpret_cast<std::uintptr_t>(__data_end);
}

/// A function's address is its index in a table.
bool may_be_function_or_vtable(std::uintptr_t address) {
  return is_in_loaded_image(address) || address < reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
}

std::optional<ReadOnlySegment> read_only_segment_at(std::uintptr_t /*address*/) { return std::nullopt; }

DriverSetup::DriverSetup() = default;
DriverSetup::~DriverSetup() = default;
void before_driver_shutdown(bool /*is_shared*/, void (* /*handler*/)()) {}
void keep_drivers_at_exit() {}
void end_child_before_drivers() {}
void shut_down_drivers() {}

DriverLibrary::DriverLibrary(std::string title, std::span<const std::string> /*files*/) : title_(std::move(title)) {
  fail(errc::unsupported, "a web page cannot load ", title_);
}

// NOLINTBEGIN(readability-convert-member-functions-to-static): the classes are those of every system
void* DriverLibrary::find(const char* /*symbol*/) const { return nullptr; }
void* DriverLibrary::find_if_present(const char* /*symbol*/) const { return nullptr; }

std::filesystem::path DiskCache::default_folder() { return {}; }
std::optional<std::string> DiskCache::load(const Key& /*key*/) const { return std::nullopt; }
void DiskCache::store(const Key& /*key*/, std::string_view /*value*/) const {}
// NOLINTEND(readability-convert-member-functions-to-static)

// NOLINTNEXTLINE(performance-unnecessary-value-param): as declared
void run_in_background(std::function<void()> work) try {
  work();
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): nothing depends on the work
}

}  // namespace weft::runtime
