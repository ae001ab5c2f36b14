// A ucontext only gives a fiber its stack, since switching to one makes a system call.
#include "fibers.hpp"

#include "reject.hpp"

#include <sys/mman.h>
#include <ucontext.h>
#include <csetjmp>
#include <deque>

namespace stand_in {
namespace {

/// Costs nothing until it is used.
constexpr std::size_t stack_bytes = 1 << 20;

struct Fiber {
  ~Fiber() { munmap(stack, stack_bytes); }

  void* stack = mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  void (*body)() = nullptr;
  std::jmp_buf suspended;
};

thread_local std::deque<Fiber> fibers;
thread_local Fiber* current = nullptr;
thread_local std::jmp_buf scheduler;

void run_bodies() {
  for (;; suspend_fiber()) current->body();
}

[[noreturn]] void start(Fiber& fiber) {
  require(fiber.stack != MAP_FAILED, "cannot map a thread's stack");
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {.ss_sp = fiber.stack, .ss_flags = 0, .ss_size = stack_bytes};
  context.uc_link = nullptr;
  makecontext(&context, run_bodies, 0);
  setcontext(&context);
  reject("cannot start a fiber");
}

}  // namespace

void resume_fiber(std::size_t number, void (*body)()) {
  if (number >= fibers.size()) fibers.resize(number + 1);
  current = &fibers[number];
  const bool is_new = current->body == nullptr;
  current->body = body;
  if (_setjmp(scheduler) != 0) return;
  if (is_new) start(*current);
  _longjmp(current->suspended, 1);
}

void suspend_fiber() {
  if (_setjmp(current->suspended) == 0) _longjmp(scheduler, 1);
}

}  // namespace stand_in
