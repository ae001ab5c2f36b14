// Runs the compiler's jobs on a few threads.
#pragma once

#include "compiler/llvm.hpp"

#include <llvm/ADT/FunctionExtras.h>
#include <llvm/Support/thread.h>

#include <condition_variable>
#include <deque>
#include <mutex>

namespace weft::compiler {

/// The stack size of a compiler thread. Some passes recurse along a kernel's control flow, and a kernel may have tens
/// of thousands of blocks. LLVM's own thread pool cannot be given such stacks.
inline constexpr unsigned stack_bytes = 256U << 20;

/// A thread pool. Jobs start in the order in which they were added. A job may add others, but may not wait for them.
class Jobs {
 public:
  explicit Jobs(unsigned max_threads) : max_threads_(max_threads) {}
  Jobs(const Jobs&) = delete;
  Jobs& operator=(const Jobs&) = delete;
  ~Jobs();

  void add(unique_function<void()> job);

  /// Returns once all jobs have ended.
  void wait();

 private:
  void work();

  unsigned max_threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<unique_function<void()>> waiting_;
  unsigned unfinished_ = 0;
  bool is_closing_ = false;
  std::vector<llvm::thread> threads_;
};

}  // namespace weft::compiler
