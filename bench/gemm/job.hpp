// What bench_gemm asks of Weft and of each peer. No standard-library type crosses, as the compilers differ.
#pragma once

#include <cstdint>

namespace bench {

enum class Number : std::uint8_t { bfloat16, float32, float64 };

/// `c = a * b`, all in rows and without gaps.
struct GemmJob {
  Number number;
  int batches, rows, columns, depth;
  bool b_is_transposed;  ///< as a linear layer's weights are
  const void *a, *b;
  void* c;
  const float* bias;  ///< if not null, it is added to each row, and GELU follows
  int device;         ///< the ordinal among the devices of its target
  int way = 0;
};

/// The name of the job's way, numbered from 0. Null past the last. It also lets a peer prepare for the job.
extern "C" [[gnu::visibility("default")]] const char* bench_peer_way(const GemmJob* job);

/// What GELU's sigmoid takes, in its usual approximation.
constexpr float gelu_argument(float x) { return x * (1.5957691F + 0.0713548F * x * x); }

/// Each returns null, or why it failed.
extern "C" [[gnu::visibility("default")]] const char* bench_peer_multiply(const GemmJob* job);
extern "C" [[gnu::visibility("default")]] const char* bench_peer_wait();

}  // namespace bench
