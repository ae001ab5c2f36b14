// What makes a `__global__` function a kernel of Weft's. The compiler instantiates `adopt_kernel` for each.
#pragma once
#pragma GCC system_header

#include <weft/contract/cuda.hpp>
#include <weft/kernel/builtins.hpp>

#include <type_traits>
#include <utility>

/// The compiler removes each call. It gives the kernel's body to `run`, and makes the kernel's symbol call `stub`.
extern "C" void weft_cuda_bind_kernel(const void* kernel, const void* stub, const void* run) noexcept;

namespace weft::detail::cuda {

/// CUDA copies every argument as bytes, and a device runs neither its copy constructor nor its destructor. The host's
/// ABI passes such an object by address, so there a parameter's type is as good as a reference.
template <class T> constexpr bool is_passed_by_address() {
  if constexpr (std::is_class_v<T> || std::is_union_v<T>) return !__can_pass_in_regs(T);
  return false;
}

template <class T> using passed = std::conditional_t<is_passed_by_address<T>(), T&, T>;

template <std::size_t Index, class T, bool = is_passed_by_address<T>()> struct parameter {
  T&& get() { return static_cast<T&&>(value); }
  T value;
};
template <std::size_t Index, class T> struct parameter<Index, T, true> {
  T& get() { return *reinterpret_cast<T*>(value); }
  alignas(T) unsigned char value[sizeof(T)];
};

template <auto Kernel, unsigned MaxThreads, unsigned MinBlocks, class Indices, class... P> struct global_function;

template <auto Kernel, unsigned MaxThreads, unsigned MinBlocks, std::size_t... Index, class... P>
struct global_function<Kernel, MaxThreads, MinBlocks, std::index_sequence<Index...>, P...> : parameter<Index, P>... {
  static_assert((!std::is_reference_v<P> && ...), "weft: a __global__ function cannot take a reference");

  static void run(global_function& block) {
    builtin::lockstep_warps();
#ifdef __USE_FAST_MATH__
    builtin::approximate_kernel();
#endif
    if constexpr (MaxThreads != 0) builtin::max_group_threads(MaxThreads);
    if constexpr (MaxThreads != 0 && MinBlocks != 0) builtin::resident_groups(MinBlocks);
    reinterpret_cast<void (*)(passed<P>...)>(Kernel)(block.parameter<Index, P>::get()...);
  }
  void operator()() { run(*this); }

  static void pack([[maybe_unused]] void* const* arguments, [[maybe_unused]] void* block) {
    (__builtin_memcpy((void*)static_cast<parameter<Index, P>*>(static_cast<global_function*>(block)), arguments[Index],
                      sizeof(P)),
     ...);
  }

  static abi::cuda_kernel describe() {
    return {builtin::kernel(&entry<global_function>, sizeof(global_function), alignof(global_function)),
            sizeof(global_function), pack, MaxThreads};
  }

  static void stub(passed<P>... values) {
    void* const arguments[] = {(void*)__builtin_addressof(values)..., nullptr};
    const abi::cuda_kernel kernel = describe();
    weft_cuda_launch_configured(&kernel, arguments);
  }
};

template <auto Kernel, unsigned MaxThreads, unsigned MinBlocks, class... P>
global_function<Kernel, MaxThreads, MinBlocks, std::index_sequence_for<P...>, P...> global_function_of(void (*)(P...));

template <auto Kernel, unsigned MaxThreads, unsigned MinBlocks> [[gnu::constructor(101)]] void adopt_kernel() {
  using function = decltype(global_function_of<Kernel, MaxThreads, MinBlocks>(Kernel));
  weft_cuda_bind_kernel((const void*)Kernel, (const void*)&function::stub, (const void*)&function::run);
  const abi::cuda_kernel kernel = function::describe();
  weft_cuda_register_kernel((const void*)Kernel, &kernel);
}

}  // namespace weft::detail::cuda
