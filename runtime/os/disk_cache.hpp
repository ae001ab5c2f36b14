// Caches what drivers have compiled, across runs of a program.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::runtime {

/// A key-value store in a folder that any number of threads and processes may share. A file system error is a cache
/// miss.
class DiskCache {
 public:
  /// Everything that the value depends on: its kind, the driver, the device, the content.
  using Key = std::vector<std::string_view>;

  static constexpr std::uint64_t default_capacity = std::uint64_t{512} << 20;

  /// Returns WEFT_CACHE_DIR, else $XDG_CACHE_HOME/weft, else ~/.cache/weft (~/Library/Caches/weft on macOS). Empty if
  /// WEFT_CACHE_DIR is set but empty.
  static std::filesystem::path default_folder();

  /// An empty `folder` disables the cache. No file is touched until the cache is used.
  explicit DiskCache(std::filesystem::path folder = default_folder(), std::uint64_t capacity = default_capacity)
      : folder_(std::move(folder)), capacity_(capacity) {}

  bool enabled() const { return !folder_.empty(); }

  /// What was stored under exactly this key, if it is still there and undamaged.
  std::optional<std::string> load(const Key& key) const;

  /// Replaces the key's value, and drops the least recently used files that no longer fit.
  void store(const Key& key, std::string_view value) const;

 private:
  std::filesystem::path file_for(std::string_view encoded_key) const;

  std::filesystem::path folder_;
  std::uint64_t capacity_;
};

}  // namespace weft::runtime
