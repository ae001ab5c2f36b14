// What the tests of the CUDA dialect share. They use nothing of Weft's, so nvcc can confirm what they expect.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define EXPECT(...) expect(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define SUCCEEDS(...) EXPECT((__VA_ARGS__) == cudaSuccess)

inline void expect(bool holds, const char* text, int line) {
  if (holds) return;
  std::printf("line %d: %s does not hold\n", line, text);
  std::exit(1);
}

template <class T> class DeviceArray {
 public:
  explicit DeviceArray(const std::vector<T>& values) : size_(values.size()) {
    SUCCEEDS(cudaMalloc(&data_, size_ * sizeof(T)));
    SUCCEEDS(cudaMemcpy(data_, values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
  }
  explicit DeviceArray(std::size_t size) : DeviceArray(std::vector<T>(size)) {}
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  operator T*() const { return data_; }
  T* data() const { return data_; }

  std::vector<T> read() const {
    std::vector<T> values(size_);
    SUCCEEDS(cudaGetLastError());
    SUCCEEDS(cudaMemcpy(values.data(), data_, size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  std::size_t size_;
};

/// Checks a condition in a kernel that has a parameter `failed`, which gets the line of one that does not hold.
#define HOLDS(...) \
  if (!(__VA_ARGS__)) atomicMax(failed, __LINE__)

#ifdef __CUDACC__
/// Runs a kernel that uses `HOLDS`. Its second argument is a zero that the compiler cannot see.
inline void run_checks(void (*kernel)(int*, int), dim3 blocks = 1, dim3 threads = 1) {
  const DeviceArray<int> failed(1);
  kernel<<<blocks, threads>>>(failed, 0);
  const int line = failed.read()[0];
  expect(line == 0, "the kernel's condition", line);
}
#endif
