// Launches straight through the CUDA driver: the least that a launch can cost.
#pragma once

#include <cstddef>
#include <span>

namespace bench {

/// Two kernels on a non-blocking stream of a device's primary context, which becomes current.
class RawCuda {
 public:
  explicit RawCuda(int ordinal);
  RawCuda(const RawCuda&) = delete;
  RawCuda& operator=(const RawCuda&) = delete;
  ~RawCuda();

  void launch_empty(unsigned threads) const { launch(empty_, threads, nullptr); }

  void launch_saxpy(std::span<float> y, float a, std::span<const float> x) const {
    const float *y_data = y.data(), *x_data = x.data();
    std::size_t y_size = y.size(), x_size = x.size();
    void* arguments[] = {static_cast<void*>(&y_data), &y_size, &a, static_cast<void*>(&x_data), &x_size};
    launch(saxpy_, y.size(), arguments);
  }

  void wait() const { check(synchronize_(stream_), "cuStreamSynchronize"); }

 private:
  /// One group.
  void launch(void* kernel, unsigned threads, void** arguments) const {
    check(launch_kernel_(kernel, 1, 1, 1, threads, 1, 1, 0, stream_, arguments, nullptr), "cuLaunchKernel");
  }

  void check(int status, const char* function) const {
    if (status != 0) fail(status, function);
  }
  [[noreturn]] void fail(int status, const char* function) const;
  void* symbol(const char* name) const;
  template <class... Arguments> void call(const char* function, Arguments... arguments) const;

  void* driver_;
  int (*launch_kernel_)(void* kernel, unsigned groups_x, unsigned groups_y, unsigned groups_z, unsigned size_x,
                        unsigned size_y, unsigned size_z, unsigned shared_bytes, void* stream, void** arguments,
                        void** extra) = nullptr;
  int (*synchronize_)(void* stream) = nullptr;
  int device_ = 0;
  void *module_ = nullptr, *stream_ = nullptr, *empty_ = nullptr, *saxpy_ = nullptr;
};

}  // namespace bench
