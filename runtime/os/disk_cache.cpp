// A file holds the encoded key, the value, and a checksum of both.
#include "runtime/os/disk_cache.hpp"

#include "runtime/os/environment.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>

namespace weft::runtime {
namespace {

namespace fs = std::filesystem;

/// Files are spread over subfolders that each get a share of the capacity, so that a store lists few of them.
constexpr unsigned shard_count = 16;
/// The prefix of every cache file's name and contents, so that trimming leaves other files in the folder alone.
constexpr std::string_view signature = "weft1-";
constexpr std::uint64_t disk_block_bytes = 4096;

#ifdef __APPLE__
constexpr const char* folder_in_home = "Library/Caches/weft";
constexpr auto modification_time = &stat::st_mtimespec;
#else
constexpr const char* folder_in_home = ".cache/weft";
constexpr auto modification_time = &stat::st_mtim;
#endif

std::uint64_t fnv1a(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

std::string bytes_of(std::uint64_t number) { return {reinterpret_cast<const char*>(&number), sizeof number}; }

/// Encodes a key so that no encoded key is a prefix of another.
std::string encode(const DiskCache::Key& key) {
  std::string bytes = std::string(signature) + bytes_of(key.size());
  for (const std::string_view part : key) bytes.append(bytes_of(part.size())).append(part);
  return bytes;
}

class File {
 public:
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (is_open()) close(descriptor_);
  }

  bool is_open() const { return descriptor_ >= 0; }

  /// Returns the file's contents. Empty on failure, or if the file has more than `limit` bytes.
  std::string read_all(std::uint64_t limit) const {
    struct stat status = {};
    if (fstat(descriptor_, &status) != 0 || static_cast<std::uint64_t>(status.st_size) > limit) return {};
    std::string bytes(status.st_size, '\0');
    return transfer(read, bytes.data(), bytes.size()) ? bytes : std::string();
  }

  bool write_all(std::string_view bytes) const { return transfer(write, bytes.data(), bytes.size()); }

  void mark_used() const { futimens(descriptor_, nullptr); }

 private:
  template <class Call, class Byte> bool transfer(Call call, Byte* bytes, std::size_t size) const {
    for (std::size_t done = 0; done < size;) {
      const ssize_t transferred = call(descriptor_, bytes + done, size - done);
      if (transferred < 0 && errno == EINTR) continue;
      if (transferred <= 0) return false;
      done += transferred;
    }
    return true;
  }

  const int descriptor_;
};

/// Deletes the least recently used files over the capacity. That eventually removes the temporary files of dead
/// processes too.
void trim(const fs::path& shard, std::uint64_t capacity) {
  struct Entry {
    std::pair<time_t, long> used;
    std::uint64_t bytes;
    fs::path file;
  };
  std::vector<Entry> entries;
  std::error_code problem;
  for (fs::directory_iterator each(shard, problem), end; !problem && each != end; each.increment(problem)) {
    const fs::path& file = each->path();
    struct stat status = {};
    if (!file.filename().native().starts_with(signature) || lstat(file.c_str(), &status) != 0) continue;
    const std::uint64_t bytes = std::max<std::uint64_t>(status.st_size, disk_block_bytes);
    const timespec used = status.*modification_time;
    entries.push_back({{used.tv_sec, used.tv_nsec}, bytes, file});
  }
  std::ranges::sort(entries, std::greater(), &Entry::used);
  std::uint64_t total = 0;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > capacity) unlink(entry.file.c_str());
  }
}

}  // namespace

fs::path DiskCache::default_folder() {
  // The cache holds executable code, so a privileged program must not take its location from the caller's environment.
  if (const char* const folder = trusted_variable("WEFT_CACHE_DIR")) return folder;
  if (const char* const caches = trusted_variable("XDG_CACHE_HOME"); caches != nullptr && *caches == '/')
    return fs::path(caches) / "weft";
  if (const char* const home = trusted_variable("HOME"); home != nullptr && *home == '/')
    return fs::path(home) / folder_in_home;
  return {};
}

std::optional<std::string> DiskCache::load(const Key& key) const {
  if (!enabled()) return std::nullopt;
  const std::string encoded_key = encode(key);
  const File file(open(file_for(encoded_key).c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.is_open()) return std::nullopt;
  const std::string bytes = file.read_all(capacity_);
  if (bytes.size() < encoded_key.size() + sizeof(std::uint64_t) || !bytes.starts_with(encoded_key)) return std::nullopt;
  const std::string_view checked(bytes.data(), bytes.size() - sizeof(std::uint64_t));
  if (!bytes.ends_with(bytes_of(fnv1a(checked)))) return std::nullopt;
  file.mark_used();
  return std::string(checked.substr(encoded_key.size()));
}

void DiskCache::store(const Key& key, std::string_view value) const {
  if (!enabled()) return;
  std::string bytes = encode(key);
  const fs::path name = file_for(bytes);
  bytes += value;
  bytes += bytes_of(fnv1a(bytes));
  const std::uint64_t shard_capacity = capacity_ / shard_count;
  if (bytes.size() > shard_capacity) return;

  std::error_code ignored;
  fs::create_directories(name.parent_path(), ignored);
  std::string temporary = name.native() + ".XXXXXX";
  const File file(mkostemp(temporary.data(), O_CLOEXEC));
  if (!file.is_open()) return;
  if (!file.write_all(bytes) || std::rename(temporary.c_str(), name.c_str()) != 0) unlink(temporary.c_str());
  trim(name.parent_path(), shard_capacity);
}

fs::path DiskCache::file_for(std::string_view encoded_key) const {
  const std::uint64_t hash = fnv1a(encoded_key);
  char digits[17];
  std::snprintf(digits, sizeof digits, "%016" PRIx64, hash);
  return folder_ / std::to_string((hash >> 32) % shard_count) / (std::string(signature) + digits);
}

}  // namespace weft::runtime
