// What shared_ptr leaves to the C and C++ libraries.
#include <cstdint>

/// libstdc++ counts references without atomics while the host has one thread. A kernel always has many.
extern const char is_single_threaded asm("weft_early___libc_single_threaded");
const char is_single_threaded = 0;

/// libc++'s `__shared_weak_count`. Each count is one less than the number of its owners.
struct Counts {
  /// This is the vtable pointer. The front end makes a call of it a virtual call of `__on_zero_shared_weak`.
  void (*on_zero_shared_weak)(Counts*);
  std::int64_t shared, weak;
};

void release_weak(Counts* counts) asm("weft_early__ZNSt3__119__shared_weak_count14__release_weakEv");
void release_weak(Counts* counts) {
  if (__atomic_fetch_sub(&counts->weak, 1, __ATOMIC_ACQ_REL) == 0) counts->on_zero_shared_weak(counts);
}

Counts* lock(Counts* counts) asm("weft_early__ZNSt3__119__shared_weak_count4lockEv");
Counts* lock(Counts* counts) {
  for (std::int64_t seen = __atomic_load_n(&counts->shared, __ATOMIC_RELAXED); seen >= 0;)
    if (__atomic_compare_exchange_n(&counts->shared, &seen, seen + 1, true, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
      return counts;
  return nullptr;
}

const void* no_deleter(const Counts* counts, const void* type) asm(
    "weft_early__ZNKSt3__119__shared_weak_count13__get_deleterERKSt9type_info");
const void* no_deleter(const Counts* /*counts*/, const void* /*type*/) { return nullptr; }

// On Apple's processors a destructor returns its object.
Counts* destroy_weak(Counts* counts) asm("weft_early__ZNSt3__119__shared_weak_countD2Ev");
Counts* destroy_weak(Counts* counts) { return counts; }

Counts* destroy_shared(Counts* counts) asm("weft_early__ZNSt3__114__shared_countD2Ev");
Counts* destroy_shared(Counts* counts) { return counts; }
