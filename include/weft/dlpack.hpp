// Exchanges tensors with PyTorch, NumPy, JAX and others, without a copy.
//
// `Managed` is `DLManagedTensor` or `DLManagedTensorVersioned`, from whichever dlpack.h the program includes.
#pragma once

#include <weft/interop.hpp>

namespace weft {
namespace detail::dlpack {

inline constexpr int cpu = 1, cuda = 2, cuda_host = 3, rocm = 10, cuda_managed = 13;
inline constexpr std::uint64_t read_only = 1;

[[noreturn]] inline void refuse(const std::string& why) { throw error(errc::invalid_argument, "DLPack: " + why); }

template <class T> constexpr int code_of() {
  constexpr abi::number number = number_of<std::remove_const_t<T>>();
  static_assert(number != abi::number::none, "weft: a DLPack tensor holds numbers");
  constexpr int codes[] = {0, 6, 0, 1, 2, 4};
  return codes[static_cast<int>(number)];
}

inline std::string type_name(unsigned code, unsigned bits) {
  constexpr const char* names[] = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  return (code < std::size(names) ? names[code] : "type " + decimal(code) + " of ") + decimal(bits);
}

template <class Tensor> std::string device_name(const Tensor& tensor) {
  const int type = static_cast<int>(tensor.device.device_type);
  if (type == cpu || type == cuda_host) return "cpu";
  if (type != cuda && type != cuda_managed && type != rocm)
    throw error(errc::unsupported,
                "DLPack: the tensor's device is of type " + decimal(type) + "; Weft takes those of cpu, cuda and rocm");
  return (type == rocm ? "rocm:" : "cuda:") + decimal(tensor.device.device_id);
}

template <class Managed> const auto& tensor_of(const Managed* managed) {
  if (managed == nullptr) refuse("the tensor is null");
  if constexpr (requires { managed->version; })
    if (managed->version.major != 1)
      refuse("the tensor has version " + decimal(managed->version.major) + ", and Weft reads 1");
  return managed->dl_tensor;
}

}  // namespace detail::dlpack

/// A tensor that `from_dlpack` took over from another library.
template <class T, std::size_t Rank> struct imported_tensor {
  adopted_buffer<T> memory;    ///< The owner of the tensor's memory.
  strided_view<T, Rank> view;  ///< The tensor's elements, which are valid while `memory` lives.
};

/// Returns the device that a DLPack tensor is on. `Managed` is `DLManagedTensor` or `DLManagedTensorVersioned`.
template <class Managed> device dlpack_device(const Managed* managed) {
  return device(detail::dlpack::device_name(detail::dlpack::tensor_of(managed)));
}

/// Takes over a DLPack tensor without copying it, and calls its deleter once the queue's device has finished with it.
/// If the call throws, the caller still owns the tensor.
template <class T, std::size_t Rank, class Managed>
imported_tensor<T, Rank> from_dlpack(const queue& q, Managed* managed) {
  using namespace detail::dlpack;
  using detail::decimal;
  const auto& tensor = tensor_of(managed);
  if (const std::string name = device_name(tensor); name != q.device().name())
    refuse("the tensor is on " + name + ", and the queue on " + q.device().name());
  if (tensor.dtype.code != code_of<T>() || tensor.dtype.bits != 8 * sizeof(T) || tensor.dtype.lanes != 1)
    refuse("the tensor holds " + type_name(tensor.dtype.code, tensor.dtype.bits) +
           (tensor.dtype.lanes != 1 ? " vectors" : "") + ", not " + type_name(code_of<T>(), 8 * sizeof(T)));
  if (tensor.ndim != static_cast<int>(Rank))
    refuse("the tensor has " + decimal(tensor.ndim) + " dimensions, not " + decimal(Rank));
  if constexpr (!std::is_const_v<T> && requires { managed->flags; })
    if ((managed->flags & read_only) != 0) refuse("the tensor is read-only; ask for const elements");

  std::array<std::size_t, Rank> extents{};
  std::array<std::ptrdiff_t, Rank> strides{};
  std::ptrdiff_t lowest = 0, highest = 0, packed = 1;
  bool is_empty = false;
  for (std::size_t d = Rank; d-- != 0;) {
    extents[d] = detail::checked_cast<std::size_t>(tensor.shape[d], "a DLPack tensor's extent");
    strides[d] = tensor.strides != nullptr ? tensor.strides[d] : packed;
    std::ptrdiff_t &side = strides[d] < 0 ? lowest : highest, distance = 0;
    if (__builtin_mul_overflow(tensor.shape[d] - 1, strides[d], &distance) ||
        __builtin_add_overflow(side, distance, &side) || __builtin_mul_overflow(packed, tensor.shape[d], &packed))
      refuse("the tensor is larger than any memory");
    is_empty |= extents[d] == 0;
  }
  T* const first = is_empty ? nullptr : reinterpret_cast<T*>(static_cast<char*>(tensor.data) + tensor.byte_offset);
  if (reinterpret_cast<std::uintptr_t>(first) % alignof(T) != 0) refuse("the tensor's elements are not aligned");

  struct owner {
    ~owner() {
      if (taken != nullptr && taken->deleter != nullptr) taken->deleter(taken);
    }
    Managed* taken = nullptr;
  };
  const auto kept = std::make_shared<owner>();
  const std::size_t count = is_empty ? 0 : static_cast<std::size_t>(highest) - static_cast<std::size_t>(lowest) + 1;
  adopted_buffer<T> memory(q, is_empty ? nullptr : first + lowest, count, kept);
  kept->taken = managed;
  return {std::move(memory), {first, extents, strides}};
}

/// Waits for the queue, and hands a buffer over as a contiguous DLPack tensor with these sizes. The tensor's deleter
/// destroys the buffer.
template <class Managed, class T, integer_like... Sizes>
Managed* to_dlpack(const queue& q, buffer<T>&& elements, Sizes... sizes) {
  using namespace detail::dlpack;
  constexpr std::size_t rank = sizeof...(Sizes);
  struct state {
    Managed managed = {};  // NOLINT(bugprone-invalid-enum-default-initialization): the device is set below
    std::array<std::int64_t, rank> extents, strides = {};
    buffer<T> elements = {};
  };
  const device where = q.device();
  const int type = where.target() == target::cuda ? cuda : where.target() == target::rocm ? rocm : cpu;
  if (type == cpu && where.target() != target::cpu)
    throw error(errc::unsupported,
                "DLPack: buffers of " + where.name() + " have no address that another library could use");
  std::unique_ptr<state> own(
      new state{.extents = {detail::checked_cast<std::int64_t>(std::size_t{size_argument(sizes)}, "a size")...}});
  std::int64_t count = 1;
  for (std::size_t d = rank; d-- != 0;) {
    own->strides[d] = count;
    if (__builtin_mul_overflow(count, own->extents[d], &count)) refuse("the tensor is larger than any memory");
  }
  if (static_cast<std::size_t>(count) != elements.size())
    refuse("the sizes make " + detail::decimal(count) + " elements, and the buffer has " +
           detail::decimal(elements.size()));
  native(q, elements);  // Refuses another device's buffer.
  q.wait();

  own->elements = std::move(elements);
  auto& tensor = own->managed.dl_tensor;
  tensor.data = own->elements.data();
  tensor.device = {static_cast<decltype(tensor.device.device_type)>(type),
                   type == cpu ? 0 : std::stoi(where.name().substr(5))};
  tensor.ndim = rank;
  tensor.dtype = {code_of<T>(), 8 * sizeof(T), 1};
  tensor.shape = own->extents.data();
  tensor.strides = own->strides.data();
  if constexpr (requires { own->managed.version; }) own->managed.version = {1, 0};
  own->managed.manager_ctx = own.get();
  own->managed.deleter = [](Managed* self) { delete static_cast<state*>(self->manager_ctx); };
  return &own.release()->managed;
}

}  // namespace weft
