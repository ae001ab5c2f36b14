#include "launch/raw_cuda.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <stdexcept>
#include <string>

namespace bench {
namespace {

constexpr unsigned non_blocking_stream = 1;

constexpr const char* kernels = R"ptx(
.version 7.0
.target sm_50
.address_size 64

.visible .entry empty() {
  ret;
}

.visible .entry saxpy(.param .u64 y_data, .param .u64 y_size, .param .f32 scale, .param .u64 x_data,
                      .param .u64 x_size) {
  .reg .pred %past_end;
  .reg .u32 %thread;
  .reg .u64 %index, %count, %y_at, %x_at;
  .reg .f32 %a, %x, %y;

  mov.u32 %thread, %tid.x;
  cvt.u64.u32 %index, %thread;
  ld.param.u64 %count, [y_size];
  setp.ge.u64 %past_end, %index, %count;
  @%past_end ret;

  ld.param.u64 %y_at, [y_data];
  ld.param.u64 %x_at, [x_data];
  ld.param.f32 %a, [scale];
  cvta.to.global.u64 %y_at, %y_at;
  cvta.to.global.u64 %x_at, %x_at;
  mad.lo.u64 %y_at, %index, 4, %y_at;
  mad.lo.u64 %x_at, %index, 4, %x_at;
  ld.global.f32 %y, [%y_at];
  ld.global.f32 %x, [%x_at];
  fma.rn.f32 %y, %a, %x, %y;
  st.global.f32 [%y_at], %y;
  ret;
}
)ptx";

}  // namespace

template <class... Arguments> void RawCuda::call(const char* function, Arguments... arguments) const {
  check(reinterpret_cast<int (*)(Arguments...)>(symbol(function))(arguments...), function);
}

RawCuda::RawCuda(int ordinal) : driver_(dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL)) {
  if (driver_ == nullptr) throw std::runtime_error(dlerror());
  launch_kernel_ = reinterpret_cast<decltype(launch_kernel_)>(symbol("cuLaunchKernel"));
  synchronize_ = reinterpret_cast<decltype(synchronize_)>(symbol("cuStreamSynchronize"));

  void* context = nullptr;
  call("cuInit", 0U);
  call("cuDeviceGet", &device_, ordinal);
  call("cuDevicePrimaryCtxRetain", &context, device_);
  call("cuCtxSetCurrent", context);
  call("cuModuleLoadData", &module_, kernels);
  call("cuModuleGetFunction", &empty_, module_, "empty");
  call("cuModuleGetFunction", &saxpy_, module_, "saxpy");
  call("cuStreamCreate", &stream_, non_blocking_stream);
}

RawCuda::~RawCuda() {
  try {
    call("cuStreamDestroy_v2", stream_);
    call("cuModuleUnload", module_);
    call("cuDevicePrimaryCtxRelease_v2", device_);
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "bench_launch: %s\n", failure.what());
  }
}

void RawCuda::fail(int status, const char* function) const {
  const char* reason = nullptr;
  reinterpret_cast<int (*)(int, const char**)>(symbol("cuGetErrorString"))(status, &reason);
  throw std::runtime_error(function + std::string(" failed: ") + (reason ? reason : std::to_string(status)));
}

void* RawCuda::symbol(const char* name) const {
  void* const address = dlsym(driver_, name);
  if (address == nullptr) throw std::runtime_error(std::string("the CUDA driver has no ") + name);
  return address;
}

}  // namespace bench
