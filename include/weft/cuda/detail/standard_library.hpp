// `cuda::std` is the host's standard library, since a kernel can call all of that.
#pragma once
#pragma GCC system_header

#include <cstddef>

namespace cuda::std {
using namespace ::std;
}
