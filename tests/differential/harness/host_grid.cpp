#include "host_grid.hpp"

#include <ucontext.h>

#include <stdexcept>

namespace differential::host {
namespace {

struct Thread {
  ucontext_t context;
  bool returned;
  alignas(16) std::byte stack[3 << 20];  // for hundreds of unoptimised, sanitized calls
};

Thread threads[max_group_threads];
ucontext_t scheduler;

struct {
  const Case* test;
  const Arguments* arguments;
  u32 group, rank;
} running;

u32 volume(const weft::extent& size) { return size.x * size.y * size.z; }

void start_threads() {
  for (Thread& thread : std::span(threads, group_threads())) {
    getcontext(&thread.context);
    thread.context.uc_stack = {.ss_sp = thread.stack, .ss_flags = 0, .ss_size = sizeof thread.stack};
    thread.context.uc_link = &scheduler;
    thread.returned = false;
    void (*const body)() = [] {
      running.test->call(*running.arguments);
      threads[running.rank].returned = true;
    };
    makecontext(&thread.context, body, 0);
  }
}

/// Says whether the threads have stopped at a barrier.
bool run_phase(Order order) {
  const u32 count = group_threads();
  u32 waiting = 0;
  for (u32 turn = 0; turn < count; ++turn) {
    running.rank = order == Order::forward ? turn : count - 1 - turn;
    swapcontext(&scheduler, &threads[running.rank].context);
    if (!threads[running.rank].returned) ++waiting;
  }
  if (waiting != 0 && waiting != count)
    throw std::logic_error("the generator is wrong: only some threads reach a barrier");
  return waiting != 0;
}

}  // namespace

void run(const Case& test, const Arguments& arguments, Order order) {
  const u32 groups = volume(test.grid.groups);
  for (u32 turn = 0; turn < groups; ++turn) {
    running = {&test, &arguments, order == Order::forward ? turn : groups - 1 - turn, 0};
    start_threads();
    while (run_phase(order)) {
    }
  }
}

u32 rank() { return running.rank; }
u32 group_number() { return running.group; }
u32 group_threads() { return volume(running.test->grid.group_size); }
void barrier() { swapcontext(&threads[running.rank].context, &scheduler); }

}  // namespace differential::host
