// What the programs in this folder share. They are plain CUDA, so that nvcc and weft++ build the same source.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

inline void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

template <class T> std::vector<T> random_values(std::size_t count, double least, double most) {
  static std::mt19937_64 engine;
  std::uniform_real_distribution<double> between(least, most);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(between(engine));
  return values;
}

template <class T> class OnDevice {
 public:
  explicit OnDevice(std::size_t count) : count_(count) { require(cudaMalloc(&data_, count * sizeof(T))); }
  explicit OnDevice(const std::vector<T>& values) : OnDevice(values.size()) {
    require(cudaMemcpy(data_, values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice));
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() { cudaFree(data_); }

  T* data() const { return data_; }
  std::vector<T> read() const {
    std::vector<T> values(count_);
    require(cudaMemcpy(values.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  std::size_t count_;
};

/// Returns the median time of a launch. Another launch runs just before each, which hides the host's part.
template <class Launch> float milliseconds_of(const Launch& launch) {
  cudaEvent_t start, stop;
  require(cudaEventCreate(&start));
  require(cudaEventCreate(&stop));
  std::vector<float> times(7);
  for (float& time : times) {
    launch();
    require(cudaEventRecord(start));
    launch();
    require(cudaEventRecord(stop));
    require(cudaEventSynchronize(stop));
    require(cudaEventElapsedTime(&time, start, stop));
  }
  require(cudaGetLastError());
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

/// Prints a row for compare.py, and ends the program if the result is wrong.
inline void report(const char* name, float milliseconds, double error, double allowed) {
  std::printf("%s\t%g\t%.2g\n", name, milliseconds, error);
  if (error <= allowed) return;
  std::fprintf(stderr, "%s is off by %g\n", name, error);
  std::exit(1);
}
