// What the runtime needs from the operating system: cores, pages, symbols and threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <thread>

namespace weft::runtime::os {

/// Returns the number of cores that this process may run on.
std::uint32_t core_count();
/// Returns the machine's physical memory, or the container's limit if that is less.
std::uint64_t usable_memory_bytes();
/// Returns the total size of the L3 caches of the cores that this process may run on, or 0 if it is unknown.
std::uint64_t last_level_cache_bytes();
std::string processor_model();

/// Maps zeroed pages, which use no memory until they are touched. Returns null on failure.
std::byte* map_pages(std::size_t bytes);
void unmap_pages(std::byte* start, std::size_t bytes);

struct Unmap {
  void operator()(std::byte* start) const { unmap_pages(start, bytes); }

  std::size_t bytes;
};
using Pages = std::unique_ptr<std::byte[], Unmap>;

/// Maps zeroed pages. Throws on failure, with `purpose` in the message.
Pages make_pages(std::size_t bytes, const char* purpose);

/// Hints whether a range should use huge pages, which cause fewer TLB misses but commit more memory.
void prefer_huge_pages(std::byte* start, std::size_t bytes, bool huge);

/// Maps pages for code, whose address its relocations need. Only `install_code` may write to them.
Pages make_code_pages(std::size_t bytes);
/// Copies code into pages from `make_code_pages`, and makes them executable.
void install_code(const Pages& pages, std::string_view code);

/// Returns a function of the C library or the compiler's runtime library, or null if there is none.
void* find_symbol(const char* name);

/// A web page has only its own thread.
#ifdef __EMSCRIPTEN__
inline constexpr bool has_threads = false;
#else
inline constexpr bool has_threads = true;
#endif

/// Starts a thread that receives none of the program's signals, and may run on all of the process's cores.
std::thread start_thread(const char* name, std::function<void()> body);
void name_this_thread(const char* name);
/// Resets this thread's inherited CPU affinity to all of the process's cores.
void unbind_this_thread();

/// Returns whether the process has memory at the address.
bool is_mapped(std::uintptr_t address);

}  // namespace weft::runtime::os
