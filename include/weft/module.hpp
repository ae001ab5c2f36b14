// Kernels in a file of their own, to load at run time. docs/guides/modules.md shows how.
#pragma once

#include <weft/host/exported.hpp>
#include <weft/weft.hpp>

#include <filesystem>
#include <vector>

namespace weft {

/// A set of named kernels that is loaded at run time. It is a copyable handle that stays valid until the process ends,
/// and equal contents are loaded only once.
class module {
 public:
  /// Opens a module file. Throws `errc::invalid_argument` if the file cannot be read, is damaged, or has a later
  /// format.
  explicit module(const std::filesystem::path& file) {
    detail::check(detail::abi::open_module(file.c_str(), nullptr, 0, &handle_));
  }

  /// Opens a module from the contents of a module file in memory.
  explicit module(std::span<const std::byte> contents) {
    detail::check(detail::abi::open_module(nullptr, contents.data(), contents.size(), &handle_));
  }

  /// Returns the kernel with this name, and throws if there is none.
  loaded_kernel kernel(const std::string& name) const {
    detail::abi::kernel* found = nullptr;
    detail::check(detail::abi::find_kernel(handle_, name.c_str(), &found));
    return detail::access::make<loaded_kernel>(found);
  }

  /// Returns all the module's kernels, in the order of their names.
  std::vector<loaded_kernel> kernels() const {
    std::vector<loaded_kernel> all;
    while (detail::abi::kernel* const next = detail::abi::kernel_at(handle_, all.size()))
      all.push_back(detail::access::make<loaded_kernel>(next));
    return all;
  }

 private:
  detail::abi::module* handle_ = nullptr;
};

}  // namespace weft
