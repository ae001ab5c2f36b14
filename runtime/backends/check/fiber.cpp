#include "runtime/backends/check/fiber.hpp"

#include <sys/mman.h>
#include <algorithm>

// `switch_stacks` pushes the callee-saved registers, and pops them from the other stack. A new stack returns to
// `first_frame`, with the body's address in the first of those registers. Debuggers' backtraces end there.
#if defined(__x86_64__)
constexpr std::size_t frame_words = 7, return_word = 6;
asm(R"(
  .text
weft_switch_stacks:
  push %rbp
  push %r15
  push %r14
  push %r13
  push %r12
  push %rbx
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %rbx
  pop %r12
  pop %r13
  pop %r14
  pop %r15
  pop %rbp
  ret
weft_first_frame:
  .cfi_startproc
  .cfi_undefined %rip
  call *%rbx
  ud2
  .cfi_endproc
)");
#elif defined(__aarch64__)
constexpr std::size_t frame_words = 20, return_word = 11;
asm(R"(
  .text
  .p2align 2
weft_switch_stacks:
  stp x19, x20, [sp, #-160]!
  stp x21, x22, [sp, #16]
  stp x23, x24, [sp, #32]
  stp x25, x26, [sp, #48]
  stp x27, x28, [sp, #64]
  stp x29, x30, [sp, #80]
  stp d8, d9, [sp, #96]
  stp d10, d11, [sp, #112]
  stp d12, d13, [sp, #128]
  stp d14, d15, [sp, #144]
  mov x2, sp
  str x2, [x0]
  mov sp, x1
  ldp x21, x22, [sp, #16]
  ldp x23, x24, [sp, #32]
  ldp x25, x26, [sp, #48]
  ldp x27, x28, [sp, #64]
  ldp x29, x30, [sp, #80]
  ldp d8, d9, [sp, #96]
  ldp d10, d11, [sp, #112]
  ldp d12, d13, [sp, #128]
  ldp d14, d15, [sp, #144]
  ldp x19, x20, [sp], #160
  ret
weft_first_frame:
  .cfi_startproc
  .cfi_undefined x30
  blr x19
  brk #0
  .cfi_endproc
)");
#endif

namespace weft::runtime::check {

[[gnu::visibility("hidden")]] void switch_stacks(void** left, void* entered) asm("weft_switch_stacks");
[[gnu::visibility("hidden")]] void first_frame() asm("weft_first_frame");

Fiber::Fiber(std::size_t stack_bytes, std::size_t colour)
    : stack_(os::make_pages(stack_bytes, "a thread's stack on the check device")),
      top_(stack_.get() + stack_bytes - colour % 64 * 448) {
  constexpr std::size_t guard_bytes = 64 << 10;
  mprotect(stack_.get(), guard_bytes, PROT_NONE);
  os::prefer_huge_pages(stack_.get(), stack_bytes, false);
}

void Fiber::start(void (*body)()) {
  Address* const frame = reinterpret_cast<Address*>(top_) - frame_words;
  std::fill_n(frame, frame_words, 0);
  frame[0] = reinterpret_cast<Address>(body);
  frame[return_word] = reinterpret_cast<Address>(&first_frame);
  own_ = frame;
}

void Fiber::resume() { switch_stacks(&resumers_, own_); }

void Fiber::suspend() { switch_stacks(&own_, resumers_); }

}  // namespace weft::runtime::check
