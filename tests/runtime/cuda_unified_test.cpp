// Which kind of memory a card's unified chunks are, with a mock of NVIDIA's driver.
#include "runtime/backends/cpu/device.hpp"
#include "runtime/backends/cuda/unified_memory.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

namespace weft::runtime::cuda {
namespace {

enum class Kind : std::uint8_t { managed, pinned };

std::map<Address, Kind> chunks;
std::size_t free_bytes = 0;

Address add(Kind kind) {
  return chunks.emplace(chunks.empty() ? 4096 : chunks.rbegin()->first + 4096, kind).first->first;
}

Result remove(Address chunk, Kind kind) {
  EXPECT_EQ(chunks.extract(chunk).mapped(), kind);
  return Result::success;
}

Driver mock_driver() {
  Driver driver;
  driver.current_context = [](ContextHandle* /*found*/) { return Result::success; };
  driver.free_memory = [](std::size_t* free, std::size_t* /*total*/) {
    *free = free_bytes;
    return Result::success;
  };
  driver.allocate_managed = [](DevicePointer* start, std::size_t /*bytes*/, unsigned /*flags*/) {
    *start = add(Kind::managed);
    return Result::success;
  };
  driver.allocate_pinned = [](void** start, std::size_t bytes, unsigned /*flags*/) {
    if (bytes > 1000) return Result::out_of_memory;
    *start = reinterpret_cast<void*>(add(Kind::pinned));
    return Result::success;
  };
  driver.free = [](DevicePointer start) { return remove(start, Kind::managed); };
  driver.free_pinned = [](void* start) { return remove(address_of(start), Kind::pinned); };
  return driver;
}

class CudaUnified : public testing::Test {
 protected:
  CudaUnified() {
    free_bytes = 100;
    unsetenv("WEFT_UNIFIED_MEMORY");
  }
  ~CudaUnified() override { unsetenv("WEFT_UNIFIED_MEMORY"); }

  backend::Devices owners = cpu::discover();
  const Context context{mock_driver(), 0, 0, *owners.front(), "cuda:0"};
};

TEST_F(CudaUnified, IsManagedOnlyWhileAllOfItFitsTheCard) {
  UnifiedMemory memory(context, true);
  const Address first = memory.allocate(60), second = memory.allocate(60);
  EXPECT_EQ(chunks.at(first), Kind::managed);
  EXPECT_EQ(chunks.at(second), Kind::pinned);
  memory.free(second, 60);
  memory.free(first, 60);
  EXPECT_EQ(chunks.at(memory.allocate(100)), Kind::managed);
  EXPECT_EQ(memory.allocate(2000), 0U);
}

TEST_F(CudaUnified, StaysOnTheHostWhereManagedMemoryIsNotWanted) {
  EXPECT_EQ(chunks.at(UnifiedMemory(context, false).allocate(1)), Kind::pinned);
  setenv("WEFT_UNIFIED_MEMORY", "host", 1);
  EXPECT_EQ(chunks.at(UnifiedMemory(context, true).allocate(1)), Kind::pinned);
  setenv("WEFT_UNIFIED_MEMORY", "hots", 1);
  EXPECT_THROW(UnifiedMemory(context, true), error);
}

}  // namespace
}  // namespace weft::runtime::cuda
