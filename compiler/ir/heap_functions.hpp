// The functions through which a kernel uses the heap.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

struct HeapFunction {
  enum class Kind : std::uint8_t {
    allocate,    ///< `malloc` and `operator new`
    deallocate,  ///< `free`, `operator delete` and `free_stack_symbol`
    calloc,
    realloc,
    aligned_alloc,
    posix_memalign,
    strdup,
    allocate_stack,
  };

  Kind kind;
  bool is_aligned = false;  ///< it takes a `std::align_val_t`
  bool is_nothrow = false;  ///< its last parameter is a `std::nothrow_t`
};

/// The fact that says how a kernel uses the heap, once its calls have been lowered.
struct HeapUse {
  /// The kernel fails if a stored pointer leads to a buffer other than the heap, so accesses need not allow for that.
  bool confines_stored_pointers = false;

  void fields(auto& visit) { visit("confines_stored_pointers", confines_stored_pointers); }
};

/// `ptr (i64 bytes, i64 total_bytes)` returns more stack for a thread, aligned to 16 bytes. It fails the launch if
/// `total_bytes`, the stack that the thread would then have, is over the device's limit.
inline constexpr StringLiteral allocate_stack_symbol = "weft.allocate_stack";
/// `void (ptr)` gives back a result of `allocate_stack_symbol`.
inline constexpr StringLiteral free_stack_symbol = "weft.free_stack";

inline bool is_for_stacks(const CallBase& call) {
  return is_contained({allocate_stack_symbol, free_stack_symbol}, callee_name(call));
}

/// Marks the allocator's atomics. Its loops end whatever other threads do, so they do not count as polling.
inline constexpr StringLiteral lock_free_metadata = "weft.lock_free";

/// Recognises the replaceable allocation functions, and no placement form. A kernel always uses Weft's versions, even
/// if the program replaces the host's.
std::optional<HeapFunction> find_heap_function(StringRef symbol);

/// Returns the heap function that `value` calls, if it is such a call.
std::optional<HeapFunction> heap_function_of(const Value& value);

}  // namespace weft::compiler
