// How atomics and fences order threads, as in C++: a release passes a thread's vector clock to whoever acquires it.
#pragma once

#include "runtime/backends/check/thread.hpp"

namespace weft::runtime::check {

/// Returns the vector clock of everything that happens before the thread's next access.
VectorClock clock_of(const Thread& thread);

/// Updates a thread's clocks for an atomic read. Must be called before the access is checked for races.
void on_atomic_read(Thread& thread, const image::CheckSite& site, Address address);
/// Publishes a thread's clock for an atomic write. Must be called after the access is checked for races.
void on_atomic_write(Thread& thread, const image::CheckSite& site, Address address, bool in_buffer);

void fence(Thread& thread, const image::CheckSite& site);

}  // namespace weft::runtime::check
