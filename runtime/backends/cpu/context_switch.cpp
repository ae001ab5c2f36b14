#include "runtime/backends/cpu/context_switch.hpp"

#include <cstdint>
#include <new>

namespace weft::runtime::cpu {

/// Where a new context first resumes: calls `SavedRegisters::start`, and ends a debugger's backtrace.
extern "C" [[gnu::visibility("hidden")]] void weft_enter_context();

namespace {

#if defined(__x86_64__)

struct SavedRegisters {
  std::uint64_t r15, r14;
  void* argument;        // r13
  void (*start)(void*);  // r12
  std::uint64_t rbx, rbp;
  void (*resume)();
};

asm(R"(
  .pushsection .text
  .globl weft_switch_context, weft_enter_context
  .hidden weft_switch_context, weft_enter_context
  .type weft_switch_context, @function
  .type weft_enter_context, @function
  .p2align 4
weft_switch_context:
  pushq %rbp
  pushq %rbx
  pushq %r12
  pushq %r13
  pushq %r14
  pushq %r15
  movq %rsp, (%rdi)
  movq %rsi, %rsp
  popq %r15
  popq %r14
  popq %r13
  popq %r12
  popq %rbx
  popq %rbp
  ret
weft_enter_context:
  .cfi_startproc
  .cfi_undefined rip
  movq %r13, %rdi
  callq *%r12
  ud2
  .cfi_endproc
  .popsection
)");

#elif defined(__aarch64__)

struct SavedRegisters {
  void* argument;        // x19
  void (*start)(void*);  // x20
  std::uint64_t x21_to_x29[9];
  void (*resume)();  // x30
  std::uint64_t d8_to_d15[8];
};

asm(R"(
  .pushsection .text
  .globl weft_switch_context, weft_enter_context
  .hidden weft_switch_context, weft_enter_context
  .type weft_switch_context, %function
  .type weft_enter_context, %function
  .p2align 4
weft_switch_context:
  sub sp, sp, #160
  stp x19, x20, [sp, #0]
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
  ldp x19, x20, [sp, #0]
  ldp x21, x22, [sp, #16]
  ldp x23, x24, [sp, #32]
  ldp x25, x26, [sp, #48]
  ldp x27, x28, [sp, #64]
  ldp x29, x30, [sp, #80]
  ldp d8, d9, [sp, #96]
  ldp d10, d11, [sp, #112]
  ldp d12, d13, [sp, #128]
  ldp d14, d15, [sp, #144]
  add sp, sp, #160
  ret
weft_enter_context:
  .cfi_startproc
  .cfi_undefined x30
  mov x0, x19
  blr x20
  brk #0
  .cfi_endproc
  .popsection
)");

#else
#error "the cpu device needs x86-64 or AArch64"
#endif

}  // namespace

Context make_context(std::byte* stack_top, void (*start)(void*), void* argument) {
  auto* const saved = new (stack_top - sizeof(SavedRegisters)) SavedRegisters{};
  saved->argument = argument;
  saved->start = start;
  saved->resume = weft_enter_context;
  return saved;
}

}  // namespace weft::runtime::cpu
