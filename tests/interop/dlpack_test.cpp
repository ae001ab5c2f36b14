#include "tests/device/fixture.hpp"

#include <weft/dlpack.hpp>

#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(DlPack);

/// As DLPack 1 has it.
struct Versioned {
  struct {
    u32 major, minor;
  } version;
  void* manager_ctx;
  void (*deleter)(Versioned*);
  u64 flags;
  DLTensor dl_tensor;
};

bool has_addresses(const device& where) {
  return where.target() == target::cpu || where.target() == target::cuda || where.target() == target::rocm;
}

TEST_P(DlPack, ABufferGoesOutAndComesBack) {
  buffer cells(q, tabulate(12, [](u32 i) { return static_cast<int>(i); }));
  if (!has_addresses(GetParam())) {
    EXPECT_TRUE(
        throws(errc::unsupported, {"no address"}, [&] { to_dlpack<DLManagedTensor>(q, std::move(cells), 3, 4); }));
    return;
  }
  const u64 buffers = GetParam().memory().buffers;
  auto* const managed = to_dlpack<DLManagedTensor>(q, std::move(cells), 3, 4);
  EXPECT_EQ(dlpack_device(managed), GetParam());
  EXPECT_EQ(managed->dl_tensor.dtype.code, kDLInt);
  managed->dl_tensor.byte_offset = 8 * sizeof(int);
  managed->dl_tensor.strides[0] = -4;
  {
    const auto upside_down = from_dlpack<int, 2>(q, managed);
    q.for_each(4, [view = upside_down.view](std::size_t column) { view(0, column) += view(2, column); });
    EXPECT_EQ(q.read(upside_down.memory), (std::vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14}));
  }
  q.wait();
  EXPECT_EQ(GetParam().memory().buffers, buffers - 1);
}

TEST_P(DlPack, ARefusedTensorStaysTheCallers) {
  if (!has_addresses(GetParam())) GTEST_SKIP() << "its buffers have no addresses";
  EXPECT_TRUE(
      throws(errc::invalid_argument, {"10 elements"}, [&] { to_dlpack<Versioned>(q, buffer<float>(q, 12), 2, 5); }));
  Versioned* const managed = to_dlpack<Versioned>(q, filled(12, 1.F), 3, 4);
  EXPECT_TRUE(
      throws(errc::invalid_argument, {"holds float32, not float64"}, [&] { from_dlpack<double, 2>(q, managed); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"2 dimensions, not 1"}, [&] { from_dlpack<float, 1>(q, managed); }));
  managed->flags = 1;
  EXPECT_TRUE(throws(errc::invalid_argument, {"read-only"}, [&] { from_dlpack<float, 2>(q, managed); }));
  managed->version.major = 2;
  EXPECT_TRUE(throws(errc::invalid_argument, {"version 2"}, [&] { from_dlpack<const float, 2>(q, managed); }));
  managed->version.major = 1;
  managed->dl_tensor.shape[0] = 4;
  EXPECT_TRUE(throws(errc::invalid_argument, {"past the end"}, [&] { from_dlpack<const float, 2>(q, managed); }));
  managed->dl_tensor.shape[0] = 3;
  managed->dl_tensor.strides = nullptr;
  const auto taken = from_dlpack<const float, 2>(q, managed);
  EXPECT_EQ(taken.view.stride(0), 4);
  EXPECT_EQ(q.read(taken.memory), std::vector(12, 1.F));
}

}  // namespace
}  // namespace weft_test

#else

TEST(DlPackHeader, IsInstalled) { GTEST_SKIP() << "dlpack/dlpack.h was not found"; }

#endif
