#include "runtime/backends/opencl/exit_guard.hpp"

#include "runtime/sharing.hpp"

#include <unistd.h>

#include <set>

namespace weft::runtime::opencl {
namespace {

struct Guards {
  std::mutex mutex;
  std::set<const ExitGuard*> all;
};

/// `exit` destroys its thread's thread-local objects before any static, which `atexit` cannot promise.
struct Trigger {
  ~Trigger() {
    if (gettid() != process) return;  // Some other thread is ending, or a forked child.
    auto& guards = leaked<Guards>();
    const std::lock_guard lock(guards.mutex);
    for (const ExitGuard* const guard : guards.all) guard->finish();
  }

  const pid_t process = getpid();
};

}  // namespace

ExitGuard::ExitGuard(const Api& api, cl_command_queue queue) : api_(api), queue_(queue) {
  arm();
  auto& guards = leaked<Guards>();
  const std::lock_guard lock(guards.mutex);
  guards.all.insert(this);
}

ExitGuard::~ExitGuard() {
  auto& guards = leaked<Guards>();
  const std::lock_guard lock(guards.mutex);
  guards.all.erase(this);
}

void ExitGuard::arm() { thread_local const Trigger trigger; }

}  // namespace weft::runtime::opencl
