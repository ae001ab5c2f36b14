// Keeps what drivers have compiled from one run to the next.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::runtime {

/// Any number of threads and processes may share a folder. A failure of the file system is only a miss.
class DiskCache {
 public:
  /// Everything that the value depends on: its kind, the driver, the device, the content.
  using Key = std::vector<std::string_view>;

  static constexpr std::uint64_t default_capacity = std::uint64_t{512} << 20;

  /// WEFT_CACHE_DIR, else $XDG_CACHE_HOME/weft, else ~/.cache/weft, or ~/Library/Caches/weft on macOS.
  /// Empty if WEFT_CACHE_DIR is.
  static std::filesystem::path default_folder();

  /// With an empty `folder` it keeps nothing. It touches no file until it is used.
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
