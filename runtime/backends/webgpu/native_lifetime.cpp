#include "runtime/backends/webgpu/native_lifetime.hpp"

#include "runtime/core/leaked.hpp"
#include "runtime/os/driver_lifetime.hpp"
#include "runtime/os/system.hpp"

#include <unistd.h>
#include <condition_variable>
#include <map>
#include <utility>
#include <vector>

namespace weft::runtime::webgpu {
namespace {

constexpr std::chrono::microseconds delay{200};

struct Lifetime {
  Lifetime() {
    constexpr std::size_t usual_most = 8;
    pending.reserve(usual_most);
    due.reserve(usual_most);
  }

  void serve() {
    for (std::unique_lock lock(mutex);; lock.lock()) {
      changed.wait(lock, [&] { return is_ending || !pending.empty(); });
      if (is_ending) return;
      due.swap(pending);
      lock.unlock();
      std::this_thread::sleep_for(delay);
      for (const std::function<void()>& work : due) work();
      due.clear();
    }
  }

  void end() {
    if (process != getpid()) return;  // A forked child has none of the threads.
    std::unique_lock lock(mutex);
    is_ending = true;
    const auto taken = std::exchange(finishers, {});
    lock.unlock();
    changed.notify_one();
    if (thread.joinable()) thread.join();
    for (const auto& [owner, finish] : taken) finish();
  }

  const pid_t process = getpid();
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<std::function<void()>> pending, due;
  std::map<const void*, std::function<void()>> finishers;
  bool is_ending = false;
  std::thread thread;
};

}  // namespace

void call_after_delay(std::function<void()> work) {
  auto& lifetime = leaked<Lifetime>();
  const std::lock_guard lock(lifetime.mutex);
  if (lifetime.is_ending) return;
  if (!lifetime.thread.joinable()) lifetime.thread = os::start_thread("weft webgpu", [&] { lifetime.serve(); });
  lifetime.pending.push_back(std::move(work));
  lifetime.changed.notify_one();
}

void finish_at_exit(const void* owner, bool is_library_shared, std::function<void()> finish) {
  auto& lifetime = leaked<Lifetime>();
  const std::lock_guard lock(lifetime.mutex);
  if (!finish) return void(lifetime.finishers.erase(owner));
  lifetime.finishers[owner] = std::move(finish);
  before_driver_shutdown(is_library_shared, [] { leaked<Lifetime>().end(); });
}

}  // namespace weft::runtime::webgpu
