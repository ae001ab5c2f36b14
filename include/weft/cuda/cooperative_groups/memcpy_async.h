// Copies that a group's threads share. Each thread's part has finished when the call returns.
#pragma once
#pragma GCC system_header

#include "../cooperative_groups.h"
#include "../detail/copies.hpp"

namespace cooperative_groups {

template <class Group, class T, class Size> void memcpy_async(const Group& group, T* to, const T* from, Size bytes) {
  weft::detail::cuda::copy_share(to, from, bytes, group.thread_rank(), group.size());
}
/// These two sizes count elements, and the smaller one is copied.
template <class Group, class T> void memcpy_async(const Group& group, T* to, size_t room, const T* from, size_t count) {
  cooperative_groups::memcpy_async(group, to, from, (count < room ? count : room) * sizeof(T));
}

template <class Group> void wait(const Group& group) { group.sync(); }
template <unsigned Pending, class Group> void wait_prior(const Group& group) { group.sync(); }

}  // namespace cooperative_groups
