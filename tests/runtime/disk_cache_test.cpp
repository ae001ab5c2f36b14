#include "runtime/os/disk_cache.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <thread>

namespace weft::runtime {
namespace {

namespace fs = std::filesystem;

class DiskCacheTest : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "weft-cache-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    folder = name;
  }
  void TearDown() override { fs::remove_all(folder); }

  std::vector<fs::path> files() const {
    std::vector<fs::path> found;
    for (const auto& entry : fs::recursive_directory_iterator(folder))
      if (entry.is_regular_file()) found.push_back(entry.path());
    return found;
  }

  fs::path folder;
};

TEST_F(DiskCacheTest, LoadsWhatAnotherInstanceStored) {
  const std::string value("a\0b", 3);
  EXPECT_EQ(DiskCache(folder / "new").load({"driver", "code"}), std::nullopt);
  DiskCache(folder / "new").store({"driver", "code"}, value);
  EXPECT_EQ(DiskCache(folder / "new").load({"driver", "code"}), value);
}

TEST_F(DiskCacheTest, ReplacesAValueEvenByAnEmptyOne) {
  const DiskCache cache(folder);
  cache.store({"key"}, "old");
  cache.store({"key"}, "");
  EXPECT_EQ(cache.load({"key"}), "");
  EXPECT_EQ(files().size(), 1U);
}

TEST_F(DiskCacheTest, TellsApartKeysThatJoinToTheSameText) {
  const DiskCache cache(folder);
  cache.store({"ab", "c"}, "value");
  EXPECT_EQ(cache.load({"a", "bc"}), std::nullopt);
  EXPECT_EQ(cache.load({"ab", "c", ""}), std::nullopt);
}

TEST_F(DiskCacheTest, AnyDamageIsAMiss) {
  const DiskCache cache(folder);
  cache.store({"key"}, "value");
  const fs::path file = files().at(0);
  for (std::uintmax_t at = 0, size = fs::file_size(file); at < size; ++at) {
    std::fstream(file, std::ios::in | std::ios::out).seekp(static_cast<std::streamoff>(at)).put('\xfe');
    EXPECT_EQ(cache.load({"key"}), std::nullopt) << "changed at " << at;
    cache.store({"key"}, "value");
    fs::resize_file(file, at);
    EXPECT_EQ(cache.load({"key"}), std::nullopt) << "cut at " << at;
    cache.store({"key"}, "value");
  }
  EXPECT_EQ(cache.load({"key"}), "value");
}

TEST_F(DiskCacheTest, AnotherKeysFileIsAMiss) {
  const DiskCache cache(folder);
  cache.store({"one"}, "1");
  cache.store({"two"}, "2");
  const std::vector<fs::path> both = files();
  fs::copy_file(both.at(0), both.at(1), fs::copy_options::overwrite_existing);
  const auto one = cache.load({"one"}), two = cache.load({"two"});
  EXPECT_TRUE((one == "1" && !two) || (two == "2" && !one));
}

TEST_F(DiskCacheTest, KeepsNothingWithoutAUsableFolder) {
  std::ofstream(folder / "file").put('x');
  for (const fs::path& unusable : {fs::path(), folder / "file/below"}) {
    DiskCache(unusable).store({"key"}, "value");
    EXPECT_EQ(DiskCache(unusable).load({"key"}), std::nullopt);
  }
}

TEST_F(DiskCacheTest, DropsTheLeastRecentlyUsedAndNothingOfOthers) {
  constexpr std::uint64_t capacity = 1 << 20;
  const DiskCache cache(folder, capacity);
  const std::string value(10'000, 'v');
  cache.store({"favourite"}, value);
  const fs::path stranger = files().at(0).parent_path() / "notes.txt";
  std::ofstream(stranger).put('x');
  for (int i = 0; i < 300; ++i) {
    // Time stamps are too coarse to order what happens within a millisecond.
    for (const fs::path& file : files()) fs::last_write_time(file, fs::last_write_time(file) - std::chrono::seconds(1));
    ASSERT_EQ(cache.load({"favourite"}), value);
    cache.store({std::to_string(i)}, value);
  }
  std::uint64_t total = 0;
  for (const fs::path& file : files()) total += fs::file_size(file);
  EXPECT_LE(total, capacity);
  EXPECT_EQ(cache.load({"299"}), value);
  EXPECT_TRUE(fs::exists(stranger));
}

TEST_F(DiskCacheTest, ReadersSeeWholeValuesWhileOthersWrite) {
  DiskCache(folder).store({"key"}, std::string(50'000, 'a'));
  std::vector<std::jthread> threads;
  for (const char letter : {'a', 'b', 'c'}) {
    threads.emplace_back([this, letter] {
      for (int i = 0; i < 50; ++i) {
        DiskCache(folder).store({"key"}, std::string(50'000, letter));
        const std::string seen = DiskCache(folder).load({"key"}).value_or("missing");
        EXPECT_EQ(seen, std::string(50'000, seen[0]));
      }
    });
  }
}

TEST(DiskCacheDeathTest, TakesItsFolderFromTheEnvironment) {
  const auto follows_the_order = [] {
    unsetenv("WEFT_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    bool right = true;
    const auto expect = [&](const char* variable, const char* value, const char* folder) {
      setenv(variable, value, 1);
      right = right && DiskCache::default_folder() == folder;
    };
#ifdef __APPLE__
    const char* const in_home = "/home/a/Library/Caches/weft";
#else
    const char* const in_home = "/home/a/.cache/weft";
#endif
    expect("HOME", "/home/a", in_home);
    expect("XDG_CACHE_HOME", "", in_home);
    expect("XDG_CACHE_HOME", "/caches", "/caches/weft");
    expect("WEFT_CACHE_DIR", "/chosen", "/chosen");
    expect("WEFT_CACHE_DIR", "", "");
    return right;
  };
  EXPECT_EXIT(std::_Exit(follows_the_order() ? 0 : 1), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace weft::runtime
