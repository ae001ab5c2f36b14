// Containers' limits on processor time and memory, read from a made-up /proc and /sys.
#include "runtime/os/quota.hpp"

#include <gtest/gtest.h>

#include <unistd.h>
#include <fstream>

namespace weft::runtime::os {
namespace {

namespace fs = std::filesystem;

class CpuQuota : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(root); }

  void write(const fs::path& file, const char* text) const {
    fs::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  }

  fs::path root = fs::path(testing::TempDir()) / ("weft quota " + std::to_string(getpid()));
};

TEST_F(CpuQuota, IsAbsentWithoutControlGroupsOrLimits) {
  EXPECT_EQ(cores_in_quota(root), std::nullopt);
  write("proc/self/cgroup", "0::/job\n");
  write("sys/fs/cgroup/job/cpu.max", "max 100000\n");
  EXPECT_EQ(cores_in_quota(root), std::nullopt);
}

TEST_F(CpuQuota, IsTheLeastOfAllGroupsAboveAndRoundsUp) {
  write("proc/self/cgroup", "0::/pod/job:a\n");
  write("sys/fs/cgroup/pod/job:a/cpu.max", "800000 100000\n");
  EXPECT_EQ(cores_in_quota(root), 8);
  write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  EXPECT_EQ(cores_in_quota(root), 3);
  write("sys/fs/cgroup/cpu.max", "10000 100000\n");
  EXPECT_EQ(cores_in_quota(root), 1);
}

TEST_F(CpuQuota, ReadsVersionOneInAContainerThatSeesOnlyItself) {
  write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n");
  write("sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "100000\n");
  write("sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cores_in_quota(root), std::nullopt);
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n");
  EXPECT_EQ(cores_in_quota(root), 2);
}

TEST_F(CpuQuota, OfMemoryIsTheLeastInEitherVersion) {
  write("proc/self/cgroup", "0::/pod/job\n");
  write("sys/fs/cgroup/pod/job/memory.max", "max\n");
  EXPECT_EQ(bytes_in_quota(root), std::nullopt);
  write("sys/fs/cgroup/pod/memory.max", "8589934592\n");
  EXPECT_EQ(bytes_in_quota(root), std::uint64_t{8} << 30);

  write("proc/self/cgroup", "7:memory:/docker/abc\n");
  write("sys/fs/cgroup/memory/docker/abc/memory.limit_in_bytes", "9223372036854771712\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "536870912\n");
  EXPECT_EQ(bytes_in_quota(root), 512U << 20);
}

}  // namespace
}  // namespace weft::runtime::os
