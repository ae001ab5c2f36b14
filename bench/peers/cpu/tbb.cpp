// The standard kernels as the standard library's parallel algorithms, which libstdc++ runs on TBB.
#include "standard/job.hpp"

#include <tbb/version.h>  // Without TBB, libstdc++ would quietly use one thread.

#include <algorithm>
#include <execution>
#include <numeric>

namespace bench {
namespace {

template <class T> const char* run(const Job& job) {
  using std::execution::par_unseq;
  T* const first = static_cast<T*>(job.items);
  T* const last = first + job.count;
  T* const out = static_cast<T*>(job.out);
  switch (job.task) {
    case Task::reduce: *static_cast<T*>(job.result) = std::reduce(par_unseq, first, last); break;
    case Task::scan: std::exclusive_scan(par_unseq, first, last, out, T{0}); break;
    case Task::select:
      *static_cast<std::size_t*>(job.result) = std::copy_if(par_unseq, first, last, out, IsOdd{}) - out;
      break;
    case Task::sort_keys: std::sort(par_unseq, first, last); break;
    default: return "the standard library has no such algorithm";
  }
  return nullptr;
}

}  // namespace

const char* bench_peer_submit(const Job* job) {
  return job->item_bytes == 4 ? run<std::uint32_t>(*job) : run<std::uint64_t>(*job);
}

const char* bench_peer_wait() { return nullptr; }

}  // namespace bench
