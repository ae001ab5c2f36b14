// Runs one call of a standard algorithm on the device, and otherwise on the host.
#pragma once

#include <weft/contract/stdpar.hpp>
#include <weft/host/access.hpp>
#include <weft/stdpar/operands.hpp>

#include <algorithm>
#include <atomic>
#include <execution>
#include <numeric>

/// An overload is inlined even in a large caller, so that the compiler can move its wait past the next call.
#define WEFT_OFFLOADS [[gnu::always_inline]] inline

namespace weft::detail::stdpar {

using abi::work;
/// A parameter of this type is more specialised than the standard library's own. libc++'s policies cannot be copied,
/// and so are always const.
using policy =
    std::conditional_t<std::is_copy_constructible_v<std::execution::parallel_unsequenced_policy>,
                       std::execution::parallel_unsequenced_policy, const std::execution::parallel_unsequenced_policy&>;

struct call {
  const char* name;
  size_t count;
  abi::work work = work::light;
  bool only_launches = false;  ///< nothing but a kernel writes to the program's memory
};

/// Tells the user once why an algorithm of their program runs on the host.
template <class Site> void remark(const char* name, const char* why) {
  static std::atomic_flag is_known;
  if (!is_known.test_and_set()) abi::remark_on_host(name, why);
}

/// A launch that fails with any other error has not started, so the host can still do the work.
inline bool has_started(const error& problem) {
  return problem.code() == errc::kernel_failed || problem.code() == errc::device_lost;
}

/// The compiler knows this function by name: it waits for deferred work itself, unless it queues more.
template <bool HasPlainValues, class OnDevice, class OnHost>
[[gnu::noinline]] auto offload(const call& job, const OnDevice& on_device, const OnHost& on_host) noexcept {
  const abi::standard_call described{job.name, job.count, job.work, &on_device, sizeof on_device};
  const auto explain = [&](const char* why) { stdpar::remark<OnDevice>(job.name, why); };
  if (abi::stays_on_this_thread(&described)) {
  } else if constexpr (!plain<OnDevice>) {
    explain("an iterator lacks random access, has a destructor, or writes single bits, or a generator has state");
  } else if constexpr (!HasPlainValues) {
    explain("its values cannot be copied as bytes, or do not convert to the type of the result");
  } else {
    const abi::placement chosen = abi::place(&described);
    if (chosen.objection != nullptr) explain(chosen.objection);
    for (abi::queue* handle : chosen.queues) {
      if (handle == nullptr) continue;
      abi::switch_to(handle);
      try {
        abi::retain(handle);
        const auto result = on_device(access::make<queue>(handle));
        abi::defer_wait(handle, job.name, job.only_launches);
        return result;
      } catch (const error& problem) {
        if (stdpar::has_started(problem)) abi::abandon(job.name, problem.what());
        if (handle == chosen.device) explain(problem.what());
      }
    }
  }
  abi::switch_to(nullptr);
  return on_host();
}

/// Calls `on_device(queue)` or `on_host()`, which return the same type. The first must capture its cursors and
/// functions by value, and be generic so that it is compiled only if they and the values can go to a device.
template <bool HasPlainValues = true, class OnDevice, class OnHost>
WEFT_OFFLOADS auto run(const call& job, const OnDevice& on_device, const OnHost& on_host) {
  // A kernel that calls an algorithm runs it in its own thread.
  if (!on(target::host)) return on_host();
  const auto result = stdpar::offload<HasPlainValues>(job, on_device, on_host);
  abi::settle();
  return result;
}

template <class Body> void call_once_for_index(const void* body) { (*static_cast<const Body*>(body))(size_t{0}); }

/// Returns the kind of work that `body(index)` does.
template <class Body> WEFT_OFFLOADS work work_of(work without_loops = work::light) {
  if constexpr (plain<Body>) {
    if (on(target::host) && builtin::may_loop(&call_once_for_index<Body>)) return work::looping;
  }
  return without_loops;
}

/// A function's captures may lead to far more memory than its elements take.
template <class Function> inline constexpr work reach_of = std::is_empty_v<Function> ? work::light : work::scattered;

/// Calls `body(i)` for each index on the host's cores, unless they are too few or it cannot be shared out.
template <class Body> bool run_on_cores(const call& job, const Body& body) {
  if constexpr (plain<Body>) {
    const auto run_piece = [](const void* shared, size_t first, size_t last) {
      const Body own = *static_cast<const Body*>(shared);
      for (size_t i = first; i != last; ++i) own(i);
    };
    return on(target::host) && abi::run_on_cores(job.count, job.work, run_piece, &body);
  }
  return false;
}

/// Calls `body(i)` for each index, or else `on_host()`.
template <class Body, class OnHost>
WEFT_OFFLOADS void each(const char* name, size_t count, const Body& body, const OnHost& on_host,
                        work without_loops = work::light) {
  const call job{name, count, stdpar::work_of<Body>(without_loops), true};
  stdpar::run(
      job,
      [=](const auto& q) {
        q.for_each(count, body);
        return true;
      },
      [&] {
        if (!stdpar::run_on_cores(job, body)) on_host();
        return true;
      });
}

/// Queues `*to[i] = make(i)` for each index.
template <class Iterator, class Make>
void assign(const queue& q, const cursor<Iterator>& to, size_t count, const Make& make) {
  using T = std::remove_cvref_t<decltype(make(size_t{0}))>;
  // Weft's own kernel overlaps several elements' loads, but stores by copying bytes.
  if constexpr (points_to<Iterator, T> && plain<T> && std::is_trivially_copy_assignable_v<T>) {
    algorithms::generate(q, std::span(to.first, count), make);
  } else {
    q.for_each(count, [=](size_t i) { *to[i] = make(i); });
  }
}

/// Sets `out[i]` to `make(i)` for each index and returns the output's end, or else returns `on_host()`.
template <class Out, class Make, class OnHost>
WEFT_OFFLOADS Out write(const char* name, size_t count, const Out& out, const Make& make, const OnHost& on_host,
                        work without_loops = work::light) {
  const call job{name, count, stdpar::work_of<Make>(without_loops), true};
  const auto to = stdpar::writing(out);
  return stdpar::run(
      job,
      [=, &out](const auto& q) {
        stdpar::assign(q, to, count, make);
        return stdpar::advanced(out, count);
      },
      [&] {
        return stdpar::run_on_cores(job, [=](auto i) { *to[i] = make(i); }) ? stdpar::advanced(out, count) : on_host();
      });
}

/// Queues a copy of the first `count` elements of a buffer.
template <class Iterator, class T>
void copy_out(const queue& q, const buffer<T>& from, size_t count, const cursor<Iterator>& to) {
  stdpar::assign(q, to, count, [items = from.data()](size_t i) { return items[i]; });
}

/// Whether two ranges are known to share no element.
template <class A, class B> bool is_apart(const cursor<A>& a, size_t a_count, const cursor<B>& b, size_t b_count) {
  if constexpr (std::is_pointer_v<A> && std::is_pointer_v<B>) {
    return !algorithms::overlap(std::span(a.first, a_count), std::span(b.first, b_count));
  } else {
    return false;
  }
}

/// Calls `produce(span)`, which writes up to `room` elements and returns how many, and puts those at `to`. They pass
/// through a buffer unless `to` is an array of their type, and `may_be_direct`.
template <class T, class Iterator, class Produce>
size_t write_through(const queue& q, size_t room, const cursor<Iterator>& to, bool may_be_direct,
                     const Produce& produce) {
  if constexpr (points_to<Iterator, T> && std::is_trivially_copy_assignable_v<T>) {
    if (may_be_direct) return produce(std::span(to.first, room));
  }
  buffer<T> results(q, room);
  const size_t count = produce(results.span());
  stdpar::copy_out(q, results, count, to);
  return count;
}

}  // namespace weft::detail::stdpar
