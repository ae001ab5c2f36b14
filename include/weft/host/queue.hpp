// Submitting work to a device.
#pragma once

#include <weft/contract/abi.hpp>
#include <weft/host/arguments.hpp>
#include <weft/host/device.hpp>
#include <weft/host/event.hpp>
#include <weft/host/for_each.hpp>
#include <weft/host/grid.hpp>
#include <weft/host/host_task.hpp>
#include <weft/host/ranges.hpp>
#include <weft/kernel/builtins.hpp>

#include <vector>

namespace weft {

class loaded_kernel;

namespace detail {

inline abi::queue* handle_of(const queue& q) noexcept;

/// Describes a view as one of `Rank` dimensions, of which the first few have one element.
template <std::size_t Rank, any_view View> abi::strided_array<Rank> shape_of(const View& view) {
  constexpr std::size_t added = Rank - View::rank();
  abi::strided_array<Rank> shape{view.data(), {}, {}};
  for (std::size_t d = 0; d < Rank; ++d) {
    shape.extents[d] = d < added ? 1 : view.extent(d - added);
    shape.strides[d] = d < added ? 0 : view.stride(d - added);
  }
  return shape;
}

template <class T> struct storage_for {
  alignas(T) std::byte bytes[sizeof(T)];
};

/// Returns a vector for a copy to overwrite. Its elements need no default constructor.
template <class T> std::vector<T> vector_of_size(std::size_t size) {
  if constexpr (std::is_default_constructible_v<T>) {
    return std::vector<T>(size);
  } else {
    alignas(T) const std::byte zeros[sizeof(T)] = {};
    return std::vector<T>(size, *reinterpret_cast<const T*>(zeros));
  }
}

}  // namespace detail

/// Runs work on one device, in order and asynchronously. It is a copyable handle that any thread may use.
///
/// Destroying the last handle waits for the queue. If a kernel's failure was never thrown, the destructor prints it,
/// and the process's exit status is then not 0.
class queue {
 public:
  /// Creates a queue on the default device.
  queue() : queue(weft::device()) {}
  /// Creates a queue on a device. The priority is a hint, which some devices ignore.
  explicit queue(const weft::device& owner, priority level = priority::normal) : handle_(create(owner, level)) {}

  /// Returns the device that runs the queue's work.
  weft::device device() const noexcept { return weft::device(detail::abi::device_of(handle_.get())); }

  /// Runs the function `Kernel` on a grid, and does not wait. Arguments convert as in a call, and a buffer converts to
  /// a span or a pointer.
  template <auto Kernel, class... Arguments> void launch(const grid& launch_grid, Arguments&&... arguments) const {
    submit(detail::launch_shape_of(launch_grid), detail::bind_function<Kernel>(std::forward<Arguments>(arguments)...));
  }

  /// Runs a lambda, a function object or a `loaded_kernel` on a grid, and does not wait.
  template <class Kernel, class... Arguments>
  void launch(const grid& launch_grid, const Kernel& kernel, Arguments&&... arguments) const {
    if constexpr (std::is_same_v<Kernel, loaded_kernel>) {
      kernel.launch(*this, launch_grid, std::forward<Arguments>(arguments)...);
    } else if constexpr (detail::is_launchable<Kernel>()) {
      submit(detail::launch_shape_of(launch_grid), detail::bind_object(kernel, std::forward<Arguments>(arguments)...));
    }
  }

  /// Calls `body(i)` once for each `i` from 0 to `count - 1`, in parallel and in any order. The call does not wait.
  template <class Body> void for_each(size_argument count, const Body& body) const {
    launch_for_each<1>({count}, body);
  }
  template <class Body> void for_each(const std::array<std::size_t, 1>& count, const Body& body) const {
    launch_for_each(count, body);
  }

  /// Calls `body(row, column)` once for each index of `{rows, columns}`, or `body` with three indices for three sizes.
  /// As in nested loops, the last index should be the one that steps through neighbouring elements.
  template <class Body> void for_each(extents_argument<2> sizes, const Body& body) const {
    launch_for_each(sizes.values, body);
  }
  template <class Body> void for_each(extents_argument<3> sizes, const Body& body) const {
    launch_for_each(sizes.values, body);
  }

  /// Calls `body` with one index for each of more than three sizes, such as a view's `extents()`.
  template <std::size_t Rank, class Body>
    requires(Rank > 3)
  void for_each(const std::array<std::size_t, Rank>& sizes, const Body& body) const {
    if constexpr (detail::is_launchable<Body>()) {
      const detail::folded_indices<Body, Rank> folded{sizes, body};
      launch_for_each(folded.sizes_in_three(), folded);
    }
  }

  /// Sets every element of a buffer, or of a slice of one, to `value`.
  template <contiguous_storage To> void fill(To&& to, const value_type_of<To>& value) const {
    static_assert(!std::is_const_v<element_type_of<To>>, "weft: cannot fill a range of const elements");
    const auto target = detail::span_of(to);
    // NOLINTNEXTLINE(bugprone-multi-level-implicit-pointer-conversion,bugprone-sizeof-expression): it may be a pointer
    detail::check(detail::abi::fill(handle_.get(), target.data(), target.size(), &value, sizeof value));
  }

  /// Copies between buffers, slices of buffers and host ranges. When the call returns, it has finished with any host
  /// range.
  template <contiguous_storage From, contiguous_storage To> void copy(From&& from, To&& to) const {
    transfer(detail::span_of(from), detail::span_of(to), true);
  }

  /// Copies as `copy` does, but may keep using a host range until a later wait or event has completed.
  template <contiguous_storage From, contiguous_storage To> void copy_async(From&& from, To&& to) const {
    static_assert((std::is_lvalue_reference_v<From> || !detail::container<From>) &&
                      (std::is_lvalue_reference_v<To> || !detail::container<To>),
                  "weft: copy_async borrows a host range, which a temporary does not outlive; use copy");
    transfer(detail::span_of(from), detail::span_of(to), false);
  }

  /// Copies between two views of equal extents, which may have different strides. When the call returns, it has
  /// finished with any host memory.
  template <any_view From, any_view To> void copy(const From& from, const To& to) const {
    transfer_pitched(from, to, true);
  }
  /// Copies between two views of equal extents, and may keep using host memory until a later wait or event has
  /// completed.
  template <any_view From, any_view To> void copy_async(const From& from, const To& to) const {
    transfer_pitched(from, to, false);
  }

  /// Waits for the queue, and returns the contents of a buffer or of a slice of one.
  template <contiguous_storage From> std::vector<value_type_of<From>> read(From&& from) const {
    using value = value_type_of<From>;
    const auto source = detail::span_of(from);
    if constexpr (std::is_same_v<value, bool>) {
      // std::vector<bool> is not contiguous.
      const auto bytes = read(std::span(reinterpret_cast<const unsigned char*>(source.data()), source.size()));
      return {bytes.begin(), bytes.end()};
    } else if constexpr (!std::is_default_constructible_v<value> && !std::is_trivially_copy_constructible_v<value>) {
      // Its copy constructor may read the table of virtual functions, so it needs real objects to copy.
      using storage = detail::storage_for<value>;
      const auto bytes = read(std::span(reinterpret_cast<const storage*>(source.data()), source.size()));
      const auto* const first = reinterpret_cast<const value*>(bytes.data());
      return std::vector<value>(first, first + bytes.size());
    } else {
      auto result = detail::vector_of_size<value>(source.size());
      if (result.empty()) wait();
      copy(source, result);
      return result;
    }
  }

  /// Calls `function()` on a thread of the host once the queue's earlier work has finished, and makes later work wait
  /// for it. The call does not wait. The function must not submit work, allocate a buffer or wait for a device.
  template <class Function> void host_task(Function function) const {
    const detail::abi::host_task task = detail::host_task_of(std::move(function));
    detail::check(detail::abi::add_host_task(handle_.get(), &task));
  }

  /// Returns an event that completes when all the work submitted so far has finished.
  event record() const {
    detail::abi::event* created = nullptr;
    detail::check(detail::abi::record(handle_.get(), &created));
    return event(created);
  }

  /// Makes later work on this queue wait for an event of any queue, without blocking the host. A kernel's failure
  /// before the event then reaches this queue too.
  void wait(const event& before) const {
    if (before.handle_.get() != nullptr) detail::check(detail::abi::wait(handle_.get(), before.handle_.get()));
  }

  /// Blocks until all submitted work has finished. Throws the first failure of a kernel that has not yet been reported.
  void wait() const { detail::check(detail::abi::wait(handle_.get())); }

  /// Two handles are equal if they refer to the same queue.
  friend bool operator==(const queue&, const queue&) = default;

 private:
  template <class T> friend class buffer;
  friend struct detail::access;
  friend detail::abi::queue* detail::handle_of(const queue& q) noexcept;

  friend queue adopt_stream(const weft::device& owner, void* stream);

  explicit queue(detail::abi::queue* adopted) : handle_(adopted) {}

  static detail::abi::queue* create(const weft::device& owner, priority level) {
    detail::abi::queue* created = nullptr;
    detail::check(detail::abi::create_queue(owner.handle_, level, &created));
    return created;
  }

  template <class Block> void submit(const detail::abi::launch_shape& shape, const Block& block) const {
    detail::abi::kernel* const code = detail::builtin::kernel(&detail::entry<Block>, sizeof(Block), alignof(Block));
    detail::check(detail::abi::launch(handle_.get(), code, &shape, &block));
  }

  template <std::size_t Rank, class Body>
  void launch_for_each(const std::array<std::size_t, Rank>& sizes, const Body& body) const {
    if constexpr (detail::is_launchable<Body>()) {
      for (const std::size_t size : sizes)
        if (size == 0) return;
      detail::indexed_kernel<Body, Rank>{{}, {}, body}.split(
          sizes, [this](const auto& chunk) { this->submit(chunk.shape(), chunk); });
    }
  }

  template <class From, class To> void transfer(std::span<From> from, std::span<To> to, bool blocking) const {
    static_assert(!std::is_const_v<To>, "weft: cannot copy to a range of const elements");
    static_assert(std::is_same_v<const From, const To>, "weft: a copy needs the same element type on both sides");
    static_assert(detail::device_copyable<To>, "weft: copied elements must be copyable as bytes");
    detail::check(detail::abi::copy(handle_.get(), static_cast<const void*>(from.data()), from.size(),
                                    static_cast<void*>(const_cast<std::remove_const_t<To>*>(to.data())), to.size(),
                                    sizeof(To), blocking));
  }

  template <class From, class To> void transfer_pitched(const From& from, const To& to, bool blocking) const {
    static_assert(!std::is_const_v<typename To::element_type>, "weft: cannot copy to a view of const elements");
    static_assert(std::is_same_v<typename From::value_type, typename To::value_type> && From::rank() == To::rank(),
                  "weft: a copy needs the same element type and number of dimensions on both sides");
    static_assert(detail::device_copyable<typename To::value_type>, "weft: copied elements must be copyable as bytes");
    const auto source = detail::shape_of<detail::abi::max_view_rank>(from),
               target = detail::shape_of<detail::abi::max_view_rank>(to);
    detail::check(detail::abi::copy_view(handle_.get(), &source, &target, sizeof(typename To::value_type), blocking));
  }

  detail::shared_handle<detail::abi::queue> handle_;
};

inline detail::abi::queue* detail::handle_of(const queue& q) noexcept { return q.handle_.get(); }

}  // namespace weft
