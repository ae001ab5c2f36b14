// Keeps the host's floating-point settings away from kernels and drivers.
#pragma once

#include <cfenv>
#include <cstdint>

namespace weft::runtime {

/// Sets the default floating-point environment for a scope: round to nearest, keep denormals, and no traps. Threads
/// started in the scope inherit it. The destructor restores the thread's own settings and exception flags.
///
/// Every cpu launch uses it, so it writes the control registers only if they differ; <cfenv> takes 100 ns.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;

#ifdef __x86_64__
  DefaultFloatEnvironment() {
    constexpr std::uint32_t default_mxcsr = 0x1f80, flags = 0x3f;
    constexpr std::uint16_t default_x87_control = 0x37f;
    std::uint16_t x87_control = 0;  // The C library reads its rounding mode from the x87 control word.
    asm volatile("fnstcw %0" : "=m"(x87_control));
    is_changed_ = (mxcsr_ & ~flags) != default_mxcsr || x87_control != default_x87_control;
    if (!is_changed_) return;
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
    __builtin_ia32_ldmxcsr(default_mxcsr);
  }

  ~DefaultFloatEnvironment() {
    if (is_changed_) std::fesetenv(&saved_);
    if (__builtin_ia32_stmxcsr() != mxcsr_) __builtin_ia32_ldmxcsr(mxcsr_);
  }

 private:
  const std::uint32_t mxcsr_ = __builtin_ia32_stmxcsr();
  bool is_changed_;
  std::fenv_t saved_;
#elif defined(__wasm__)
  // WebAssembly has no such settings.
  DefaultFloatEnvironment() = default;
  ~DefaultFloatEnvironment() {}
#else
  DefaultFloatEnvironment() {
    asm volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(control_), "=r"(status_) : : "memory");
    if (control_ != 0) asm volatile("msr fpcr, xzr" : : : "memory");
  }

  ~DefaultFloatEnvironment() {
    std::uint64_t control = 0, status = 0;
    asm volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(control), "=r"(status) : : "memory");
    if (control != control_) asm volatile("msr fpcr, %0" : : "r"(control_) : "memory");
    if (status != status_) asm volatile("msr fpsr, %0" : : "r"(status_) : "memory");
  }

 private:
  std::uint64_t control_ = 0, status_ = 0;
#endif
};

}  // namespace weft::runtime
