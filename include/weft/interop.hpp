// Other compilers' kernels, and other libraries' streams and memory. docs/guides/interop.md says what each target
// takes.
#pragma once

#include <weft/host/loaded_kernel.hpp>
#include <weft/weft.hpp>

#include <exception>
#include <filesystem>
#include <memory>
#include <string_view>

namespace weft {
namespace detail {

template <class... Parameters>
loaded_kernel load_foreign(const queue& q, const char* path, std::string_view code, const std::string& name) {
  static_assert((device_copyable<Parameters> && ...),
                "weft: a foreign kernel's parameters are pointers, spans and values that are copyable as bytes");
  const std::array<abi::type, sizeof...(Parameters)> types{type_of<std::remove_cv_t<Parameters>>...};
  abi::kernel* loaded = nullptr;
  check(abi::load_foreign(handle_of(q), path, code.data(), code.size(), name.c_str(), types.data(), types.size(),
                          &loaded));
  return access::make<loaded_kernel>(loaded);
}

}  // namespace detail

/// Loads the kernel `name` from source or binary code that the queue's driver accepts. `Parameters` are the kernel's
/// parameter types, in which a span stands for a pointer.
template <class... Parameters>
loaded_kernel foreign_kernel(const queue& q, std::string_view code, const std::string& name) {
  return detail::load_foreign<Parameters...>(q, nullptr, code, name);
}

/// Loads the kernel `name` from a file of source or binary code, as `foreign_kernel` does from memory.
template <class... Parameters>
loaded_kernel foreign_kernel_in_file(const queue& q, const std::filesystem::path& file, const std::string& name) {
  return detail::load_foreign<Parameters...>(q, file.c_str(), {}, name);
}

/// Returns the driver's objects behind a queue. The queue still owns them.
inline native_queue native(const queue& q) {
  native_queue found{};
  detail::check(detail::abi::native_of(detail::handle_of(q), &found));
  return found;
}

/// Returns the driver's memory behind a buffer of the queue's device, or behind a slice of one.
template <contiguous_storage Range> native_range native(const queue& q, Range&& range) {
  const auto elements = detail::span_of(range);
  native_range found{};
  detail::check(detail::abi::native_of(detail::handle_of(q), elements.data(), elements.size_bytes(), &found));
  return found;
}

/// Calls `work(const native_queue&)` at once. Whatever `work` submits to the driver runs in the queue's order. `work`
/// must not call Weft.
template <class Work> void with_native(const queue& q, Work&& work) {
  struct call {
    std::remove_reference_t<Work>& work;
    std::exception_ptr thrown;
  } state{work, nullptr};
  const auto run = [](const native_queue* handles, void* given) {
    try {
      static_cast<call*>(given)->work(*handles);
    } catch (...) {
      static_cast<call*>(given)->thrown = std::current_exception();
    }
  };
  detail::check(detail::abi::with_native(detail::handle_of(q), run, &state));
  if (state.thrown) std::rethrow_exception(state.thrown);
}

/// Returns a queue that submits to a `cudaStream_t` or `hipStream_t`, which must outlive the queue. A null stream is
/// the default stream.
inline queue adopt_stream(const device& owner, void* stream) {
  detail::abi::queue* created = nullptr;
  detail::check(detail::abi::adopt_stream(owner.handle_, stream, &created));
  return queue(created);
}

/// A buffer over memory that something else allocated, which lets kernels and copies use that memory on `cuda`, `rocm`
/// or `cpu`. It can be moved but not copied.
template <class T> class adopted_buffer : public unpooled_buffer<T> {
 public:
  /// Creates an empty buffer.
  adopted_buffer() = default;

  /// Adopts `size` elements at `first`. The memory must stay allocated until the work that uses it has finished.
  adopted_buffer(const queue& q, T* first, size_argument size) { adopt(q, first, size, nullptr, nullptr); }

  /// Adopts `size` elements at `first`, and keeps `owner` alive until the buffer is destroyed and the work submitted by
  /// then has finished.
  adopted_buffer(const queue& q, T* first, size_argument size, std::shared_ptr<const void> owner) {
    using kept = std::shared_ptr<const void>;
    auto copy = std::make_unique<kept>(std::move(owner));
    adopt(q, first, size, [](void* given) { delete static_cast<kept*>(given); }, copy.get());
    static_cast<void>(copy.release());  // NOLINT(bugprone-unused-return-value): the lease has it now
  }

 private:
  void adopt(const queue& q, T* first, std::size_t size, void (*give_back)(void*), void* owner) {
    detail::check(detail::abi::adopt(detail::handle_of(q), first, size, sizeof(T), give_back, owner, &this->lease_));
    this->data_ = size == 0 ? nullptr : const_cast<std::remove_const_t<T>*>(first);
    this->size_ = size;
  }
};

template <class T> inline constexpr bool detail::is_buffer<adopted_buffer<T>> = true;

}  // namespace weft
