#include "runtime/core/background_work.hpp"

#include "runtime/core/leaked.hpp"
#include "runtime/os/driver_lifetime.hpp"
#include "runtime/os/system.hpp"

#include <unistd.h>
#include <deque>
#include <mutex>
#include <thread>

namespace weft::runtime {
namespace {

struct Background {
  /// The thread ends whenever it has no work.
  void run() {
    const DriverSetup setup;
    std::unique_lock lock(mutex);
    while (!waiting.empty() && !is_exiting) {
      const std::function<void()> work = std::move(waiting.front());
      waiting.pop_front();
      lock.unlock();
      try {
        work();
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): nothing depends on the work
      }
      lock.lock();
    }
    is_running = false;
  }

  void stop() {
    if (process != getpid()) return;  // A forked child has no such thread.
    std::unique_lock lock(mutex);
    is_exiting = true;
    lock.unlock();
    if (thread.joinable()) thread.join();
  }

  const pid_t process = getpid();
  std::mutex mutex;
  std::deque<std::function<void()>> waiting;
  bool is_running = false, is_exiting = false;
  std::thread thread;
};

}  // namespace

void run_in_background(std::function<void()> work) {
  auto& background = leaked<Background>();
  const std::lock_guard lock(background.mutex);
  if (background.is_exiting) return;
  background.waiting.push_back(std::move(work));
  if (background.is_running) return;
  if (background.thread.joinable()) {
    background.thread.join();
  } else {
    // The program may have loaded the driver itself, and this must still come before the driver's own handlers.
    before_driver_shutdown(true, [] { leaked<Background>().stop(); });
  }
  background.thread = os::start_thread("weft background", [&background] { background.run(); });
  background.is_running = true;
}

}  // namespace weft::runtime
