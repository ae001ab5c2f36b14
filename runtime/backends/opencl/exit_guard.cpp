#include "runtime/backends/opencl/exit_guard.hpp"

#include "runtime/core/leaked.hpp"
#include "runtime/os/driver_lifetime.hpp"

#include <pthread.h>
#include <unistd.h>

#include <set>

namespace weft::runtime::opencl {
namespace {

void finish_all();

struct Guards {
  // A static's destructor may launch more.
  Guards() { before_driver_shutdown(false, finish_all); }

  const pid_t process = getpid();
  std::mutex mutex;
  std::set<const ExitGuard*> all;
};

void finish_all() {
  auto& guards = leaked<Guards>();
  if (getpid() != guards.process) return;  // A forked child has none of the driver's threads.
  const std::lock_guard lock(guards.mutex);
  for (const ExitGuard* const guard : guards.all) guard->finish();
}

bool is_main_thread() {
#ifdef __APPLE__
  return pthread_main_np() != 0;
#else
  return gettid() == getpid();
#endif
}

/// Finishes all queues from a thread-local destructor. `exit` runs those before any static's, which `atexit` cannot
/// guarantee.
struct Trigger {
  ~Trigger() {
    if (is_main_thread()) finish_all();
  }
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
