// What the devices of CUDA and HIP have in common.
#pragma once

#include "runtime/backends/common/cuda_style/stream.hpp"

namespace weft::runtime::cuda_style {

template <class Driver, class Program> class Device : public backend::Device {
 public:
  std::unique_ptr<backend::Stream> create_stream(priority level) final {
    return std::make_unique<Stream<Driver, Program>>(open(), level);
  }

  backend::IfSupported<std::unique_ptr<backend::Stream>> adopt_stream(void* stream) final {
    return std::make_unique<Stream<Driver, Program>>(open(), static_cast<Driver::StreamHandle>(stream));
  }

  Address allocate(std::size_t bytes) final {
    unsigned long long chunk = 0;
    const Result result = open().try_call(&Driver::allocate, &chunk, bytes);
    if (result == Result::out_of_memory) return 0;
    open().check(result, "allocate memory");
    return chunk;
  }

  void free(Address chunk, std::size_t /*bytes*/) noexcept final { open().try_call(&Driver::free, chunk); }

  std::byte* allocate_pinned(std::size_t bytes) final {
    void* start = nullptr;
    open().call("allocate page-locked memory", &Driver::allocate_pinned, &start, bytes, Driver::pinned_default);
    return static_cast<std::byte*>(start);
  }

  void free_pinned(std::byte* start, std::size_t /*bytes*/) noexcept final {
    open().try_call(&Driver::free_pinned, start);
  }

  backend::IfSupported<> lock_pages(void* start, std::size_t bytes) final {
    open().call("page-lock a range", &Driver::lock_pages, start, bytes, Driver::locked_for_all_devices);
    return backend::done;
  }

  void unlock_pages(void* start) noexcept final { open().try_call(&Driver::unlock_pages, start); }

  // A range may span several of the driver's allocations, as PyTorch's do.
  backend::IfSupported<bool> can_access(Address start, std::size_t bytes) override {
    const auto is_own = [&](Address address) {
      int ordinal = -1;
      const Result result =
          open().try_call(&Driver::pointer_attribute, &ordinal, Driver::PointerAttribute::device_ordinal, address);
      if (result != Result::invalid_value) open().check(result, "query an address");
      return result == Result::success && ordinal == open().ordinal();
    };
    return is_own(start) && is_own(start + bytes - 1);
  }

  backend::IfSupported<std::unique_ptr<backend::Program>> load_foreign(const image::Kernel& kernel,
                                                                       const image::Variant& variant) final {
    return load(kernel, variant);
  }

 protected:
  using Result = Driver::Result;

  /// Returns the context, opening it if necessary. Can throw only before the first stream is created.
  virtual const Context<Driver>& open() = 0;
};

}  // namespace weft::runtime::cuda_style
