// Each driver's own fill, on Weft's queue and buffer.
#include "runtime/backends/metal/api.hpp"
#include "runtime/backends/opencl/api.hpp"
#include "runtime/backends/vulkan/api.hpp"
#include "tests/device/fixture.hpp"

#include <weft/interop.hpp>

#include <dlfcn.h>
#include <cstring>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Native);

template <class Function> Function* find(const char* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen(library, RTLD_NOW | RTLD_NOLOAD), name));
}

template <class Result, class... Arguments> Result send(void* object, const char* selector, Arguments... arguments) {
  const char* const replaced = std::getenv("WEFT_METAL_FRAMEWORK");
  const char* const library = replaced != nullptr ? replaced : "/usr/lib/libobjc.A.dylib";
  return find<Result(void*, void*, Arguments...)>(library, "objc_msgSend")(
      object, find<void*(const char*)>(library, "sel_registerName")(selector), arguments...);
}

void fill_natively(target kind, const native_queue& handles, native_range range, std::size_t bytes) {
  using Memset = int(void*, unsigned char, std::size_t, void*);
  constexpr u32 pattern = 0x07070707;
  switch (kind) {
    case target::cuda:
      ASSERT_EQ(find<Memset>("libcuda.so.1", "cuMemsetD8Async")(range.memory, 7, bytes, handles.stream), 0);
      break;
    case target::rocm:
      ASSERT_EQ(find<Memset>(dlopen("libamdhip64.so.7", RTLD_NOW | RTLD_NOLOAD) != nullptr ? "libamdhip64.so.7"
                                                                                           : "libamdhip64.so.6",
                             "hipMemsetD8Async")(range.memory, 7, bytes, handles.stream),
                0);
      break;
    case target::opencl:
      ASSERT_EQ(find<decltype(clEnqueueFillBuffer)>("libOpenCL.so.1", "clEnqueueFillBuffer")(
                    static_cast<cl_command_queue>(handles.stream), static_cast<cl_mem>(range.memory), &pattern,
                    sizeof pattern, range.offset, bytes, 0, nullptr, nullptr),
                CL_SUCCESS);
      break;
    case target::vulkan:
      find<std::remove_pointer_t<PFN_vkCmdFillBuffer>>("libvulkan.so.1", "vkCmdFillBuffer")(
          static_cast<VkCommandBuffer>(handles.commands), static_cast<VkBuffer>(range.memory), range.offset, bytes,
          pattern);
      break;
    case target::metal: {
      void* const encoder = send<void*>(handles.commands, "blitCommandEncoder");
      send<void>(encoder, "fillBuffer:range:value:", range.memory, runtime::metal::Range{range.offset, bytes}, u8{7});
      send<void>(encoder, "endEncoding");
      break;
    }
    case target::webgpu: {
      const char* library = std::getenv("WEFT_WEBGPU_LIBRARY");
      for (const char* const usual :
           {"libwgpu_native.so", "libwgpu_native-release.so", "libwgpu_native.dylib", "libwgpu_native-release.dylib"})
        if (dlopen(usual, RTLD_NOW | RTLD_NOLOAD) != nullptr) library = usual;
      // An encoder fills only with zeros.
      const std::vector<u8> sevens(bytes, 7);
      void* const queue = find<void*(void*)>(library, "wgpuDeviceGetQueue")(handles.device);
      find<void(void*, void*, u64, const void*, std::size_t)>(library, "wgpuQueueWriteBuffer")(
          queue, range.memory, range.offset, sevens.data(), bytes);
      find<void(void*)>(library, "wgpuQueueRelease")(queue);
      ASSERT_NE(handles.commands, nullptr);
      break;
    }
    default: std::memset(range.memory, 7, bytes);
  }
}

TEST_P(Native, WorkRunsInTheQueuesOrder) {
  keep_busy(q, 1 << 14);
  buffer data = filled<u32>(100, 1);
  const native_range middle = native(q, data.span().subspan(10, 20));
  with_native(q, [&](const native_queue& handles) { fill_natively(GetParam().target(), handles, middle, 80); });
  q.for_each(100, [data = data.data()](std::size_t i) { ++data[i]; });
  EXPECT_TRUE(compare(q.read(data), tabulate(100, [](u32 i) { return i >= 10 && i < 30 ? 0x07070708U : 2U; })));
}

TEST_P(Native, MistakesPassThrough) {
  EXPECT_THROW(with_native(q, [](const native_queue&) { throw std::domain_error("the user's"); }), std::domain_error);
  EXPECT_TRUE(throws(errc::invalid_argument, {"host memory"}, [&] { native(q, std::vector(3, 1)); }));
  EXPECT_TRUE(still_works(q));
}

TEST_P(Native, AnAdoptedStreamIsShared) {
  if (GetParam().target() != target::cuda && GetParam().target() != target::rocm) {
    EXPECT_TRUE(throws(errc::unsupported, {"cannot adopt"}, [&] { adopt_stream(GetParam(), nullptr); }));
    return;
  }
  buffer data = filled<u32>(100, 1);
  {
    const queue same = adopt_stream(GetParam(), native(q).stream);
    keep_busy(q);
    q.fill(data, 5U);
    same.for_each(100, [data = data.data()](std::size_t i) { ++data[i]; });
  }
  EXPECT_EQ(q.read(data), std::vector(100, 6U));
}

}  // namespace
}  // namespace weft_test
