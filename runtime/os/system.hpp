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

/// The cores that this process may run on.
std::uint32_t core_count();
/// The machine's memory, or less in a container.
std::uint64_t usable_memory_bytes();
/// Of all the third-level caches of those cores. 0 if that is not known.
std::uint64_t outer_cache_bytes();
std::string processor_model();

/// Zeroed pages, which cost nothing until they are touched; null if there are none to be had.
std::byte* map_pages(std::size_t bytes);
void unmap_pages(std::byte* start, std::size_t bytes);

struct Unmap {
  void operator()(std::byte* start) const { unmap_pages(start, bytes); }

  std::size_t bytes;
};
using Pages = std::unique_ptr<std::byte[], Unmap>;

/// Throws if there are none to be had, saying what they were for.
Pages make_pages(std::size_t bytes, const char* purpose);

/// Chooses between fewer misses of the address cache, and touching less memory. Only a hint.
void prefer_huge_pages(std::byte* start, std::size_t bytes, bool huge);

/// Gives code its address, which its fixups need. Only `install_code` may write there.
Pages make_code_pages(std::size_t bytes);
/// Copies the code in, and makes it executable.
void install_code(const Pages& pages, std::string_view code);

/// A function of the C library or the compiler's runtime, or null.
void* find_symbol(const char* name);

/// A thread that receives none of the program's signals, and may use all of the process's cores.
std::thread start_thread(const char* name, std::function<void()> body);
void name_this_thread(const char* name);
/// Undoes a binding to fewer cores that the thread has inherited.
void unbind_this_thread();

}  // namespace weft::runtime::os
