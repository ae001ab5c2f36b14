// How atomics and fences order threads, as in C++: a release hands all that a thread knows to whoever acquires it.
#pragma once

#include "runtime/backends/check/thread.hpp"

namespace weft::runtime::check {

// The first comes before the access is compared with earlier ones, and the second after.
void observe(Thread& thread, const image::CheckSite& site, Address address);
void announce(Thread& thread, const image::CheckSite& site, Address address, bool in_buffer);

void fence(Thread& thread, const image::CheckSite& site);

}  // namespace weft::runtime::check
