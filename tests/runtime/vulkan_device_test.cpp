// Finding Vulkan devices, and their memory.
#include "runtime/backends/common/host_addresses.hpp"
#include "runtime/backends/vulkan/physical_device.hpp"
#include "runtime/core/device_list.hpp"
#include "runtime/core/leaked.hpp"
#include "tests/runtime/vulkan_fixture.hpp"

#include <sys/mman.h>
#include <cstdio>
#include <filesystem>

namespace weft::runtime::vulkan {
namespace {

using VulkanDevice = VulkanTest;

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// For a process of its own, since a loader and its drivers stay loaded.
[[noreturn]] void print_discovery_with(const std::string& driver_manifest) {
  for (const char* const variable : {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"})
    setenv(variable, driver_manifest.c_str(), 1);
  try {
    for (const auto& device : discover()) std::fprintf(stderr, "found version %u\n", device->describe().version);
  } catch (const error& reason) {
    std::fputs(reason.what(), stderr);
  }
  std::exit(0);
}

TEST_F(VulkanDevice, IsPresent) {
  const backend::Description description = device().describe();
  EXPECT_GE(description.version, 120U);
  EXPECT_EQ(description.architecture, "spirv1.5");
  EXPECT_NE(description.features & detail::feature_bit(feature::stored_pointers), 0U);
}

TEST_F(VulkanDevice, ComesAfterTheProcessorOnlyIfItIsSoftware) {
  auto& list = leaked<DeviceList>();
  bool after_processor = false;
  for (std::size_t i = 0; const Device* const each = list.at(i); ++i) {
    EXPECT_EQ(each->is_software(), after_processor) << each->name();
    after_processor |= each->info().target == target::cpu;
  }
}

TEST_F(VulkanDevice, GivesChunksWhereTheHostCanPutNothing) {
  const auto stream = device().create_stream(priority::normal);
  const Address chunk = device().allocate(2 * mebibyte);
  ASSERT_NE(chunk, 0U);
  EXPECT_EQ(chunk % detail::abi::buffer_alignment, 0U);
  void* const mapped = mmap(reinterpret_cast<void*>(chunk), mebibyte, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT_TRUE(address_of(mapped) + mebibyte <= chunk || address_of(mapped) >= chunk + 2 * mebibyte);
  munmap(mapped, mebibyte);
  device().free(chunk, 2 * mebibyte);
  EXPECT_EQ(device().allocate(device().describe().limits.memory_bytes + 2 * mebibyte), 0U);
}

// As Intel's has.
TEST_F(VulkanDevice, MayHaveWideAtomicsInBuffersAloneButNotFloatOnes) {
  static Api real;
  Instance instance = Instance::create();
  real = instance.api;
  VkPhysicalDevice handle = enumerate<VkPhysicalDevice>(real.vkEnumeratePhysicalDevices, instance.handle).front();
  const std::uint64_t before = PhysicalDevice::query(instance, handle).description.features;
  instance.api.vkGetPhysicalDeviceFeatures2 = [](VkPhysicalDevice asked, VkPhysicalDeviceFeatures2* chain) {
    real.vkGetPhysicalDeviceFeatures2(asked, chain);
    for (auto* link = static_cast<VkBaseOutStructure*>(chain->pNext); link != nullptr; link = link->pNext) {
      if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)
        reinterpret_cast<VkPhysicalDeviceVulkan12Features*>(link)->shaderSharedInt64Atomics = VK_FALSE;
      if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT)
        reinterpret_cast<VkPhysicalDeviceShaderAtomicFloatFeaturesEXT*>(link)->shaderSharedFloat32AtomicAdd = VK_FALSE;
    }
  };
  EXPECT_EQ(
      PhysicalDevice::query(instance, handle).description.features,
      before & ~detail::feature_bit(feature::shared_int64_atomics) & ~detail::feature_bit(feature::float_atomics));
}

TEST(VulkanDiscovery, ExplainsThatThereIsNoDriver) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(print_discovery_with("/nonexistent.json"), testing::ExitedWithCode(0),
              "no usable driver is installed|loader is not installed");
}

TEST(VulkanDiscovery, RefusesALavapipeThatCutsLoopsShort) {
  const std::string manifest = "/usr/share/vulkan/icd.d/lvp_icd.x86_64.json";
  // NOLINTNEXTLINE(bugprone-command-processor): a fixed command
  if (std::system("dpkg-query -W -f '${Version}' mesa-vulkan-drivers 2>/dev/null | grep -q '^22[.]'") != 0 ||
      !std::filesystem::exists(manifest))
    GTEST_SKIP() << "it needs Debian 12's mesa-vulkan-drivers";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(print_discovery_with(manifest), testing::ExitedWithCode(0), "llvmpipe.* is left out: .*long loops");
}

TEST(VulkanHostAddresses, AreReservedOnceAndOnlyWhereUnused) {
  void* const mapped = mmap(nullptr, 4 * mebibyte, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const Address start = address_of(mapped) + mebibyte + 256;
  EXPECT_FALSE(HostReservation::of(start, mebibyte));
  EXPECT_TRUE(may_hold_host_objects(start, mebibyte));
  munmap(mapped, 4 * mebibyte);

  std::optional<HostReservation> reservation = HostReservation::of(start, mebibyte);
  EXPECT_TRUE(reservation);
  EXPECT_FALSE(HostReservation::of(start + mebibyte - 1, 1));
  EXPECT_FALSE(may_hold_host_objects(start, mebibyte));
  reservation.reset();
  EXPECT_TRUE(HostReservation::of(start, mebibyte));
}

TEST(VulkanHostAddresses, NeedNoReservationBeyondTheHostsRange) {
  EXPECT_TRUE(HostReservation::of(Address{0xffff'8000} << 32, mebibyte));
}

}  // namespace
}  // namespace weft::runtime::vulkan
