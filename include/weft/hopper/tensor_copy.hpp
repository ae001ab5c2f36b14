// Bulk copies by the Tensor Memory Accelerator (TMA) between a buffer and shared memory. One thread starts a copy for
// the whole group. Each copy moves a box, which is a rectangular block of a view.
#pragma once

#include <weft/hopper/mbarrier.hpp>
#include <weft/host/queue.hpp>
#include <weft/kernel/view.hpp>

#include <array>

namespace weft::hopper {

/// How a tensor copy permutes the rows of a box in shared memory, so that a column is spread over many banks. The
/// number is the width of a row in bytes.
enum class swizzle : std::uint8_t { none = 0, bytes_32 = 32, bytes_64 = 64, bytes_128 = 128 };

/// Returns the offset in shared memory of a box's `index`th element under a swizzle.
template <class T> constexpr std::uint32_t swizzled(std::uint32_t index, swizzle pattern) {
  static_assert(16 % sizeof(T) == 0, "weft: a swizzle moves pieces of 16 bytes");
  const std::uint32_t pieces = static_cast<std::uint32_t>(pattern) / 16, in_piece = 16 / sizeof(T);
  return pieces == 0 ? index : index ^ (index / in_piece / 8 % pieces * in_piece);
}

/// Describes a view, and the size of the box that each tensor copy moves. Create it on the host, and pass it to a
/// kernel that does not modify it.
template <class T, std::size_t Rank> class alignas(64) tensor_map {
  static_assert(sizeof(T) <= 8 && 8 % sizeof(T) == 0, "weft: a tensor map's elements have 1, 2, 4 or 8 bytes");

 public:
  /// The type of an element, without const.
  using value_type = std::remove_const_t<T>;
  /// The indices of a box's first element in the view, with the outermost first.
  using position = std::array<std::int32_t, Rank>;

  /// Creates an empty map, which no copy may use.
  tensor_map() = default;

  /// Describes copies of boxes of size `box` from or to `elements`. The view's last stride must be 1, and its start and
  /// other strides must be multiples of 16 bytes. The box's width must be a multiple of 16 bytes too, and with a
  /// swizzle it must be exactly the swizzle's width. A box has at most 256 elements along each side. Unless `T` is
  /// const, the view's width must also be a multiple of 16 bytes.
  tensor_map(const queue& q, const strided_view<T, Rank>& elements, const std::array<std::uint32_t, Rank>& box,
             swizzle pattern = swizzle::none) {
    detail::abi::tensor described{elements.data(),     sizeof(T), Rank, static_cast<std::uint32_t>(pattern),
                                  !std::is_const_v<T>, {},        {},   {}};
    for (std::size_t d = 0; d < Rank; ++d) {
      described.extents[d] = elements.extent(d);
      described.strides[d] = elements.stride(d);
      described.box[d] = box[d];
    }
    detail::check(detail::abi::encode_tensor_map(detail::handle_of(q), &described, this));
  }

  /// Starts to copy the box at `corner` to shared memory that is aligned to 128 bytes, or to 8 rows of a swizzle.
  /// Elements outside the view become zeros. `arrived` counts all the box's bytes.
  void load(value_type* to, const position& corner, mbarrier& arrived) const {
    static constexpr detail::hopper::text text = load_text(false), constraints = constraints_after("s,s,l");
    with_corner(text.letters, constraints.letters, corner, to, &arrived, address());
  }

  /// Starts a copy as `load` does, but to the corresponding memory and barrier of each group of the cluster whose bit
  /// is set in `groups`.
  void multicast(value_type* to, const position& corner, mbarrier& arrived, std::uint16_t groups) const {
    static constexpr detail::hopper::text text = load_text(true), constraints = constraints_after("s,s,l,h");
    with_corner(text.letters, constraints.letters, corner, to, &arrived, address(), groups);
  }

  /// Starts to copy a box from shared memory to `corner` in the view. Elements outside the view are dropped.
  void store(const value_type* from, const position& corner) const
    requires(!std::is_const_v<T>)
  {
    static constexpr detail::hopper::text text = store_text(), constraints = constraints_after("s,l");
    with_corner(text.letters, constraints.letters, corner, from, address());
  }

  /// Prefetches the map, so that the first copy starts sooner.
  void prefetch() const { detail::hopper::emit("prefetch.tensormap [%0];", "l", address()); }

 private:
  const void* address() const { return detail::builtin::tensor_map(this); }

  /// Emits an instruction whose last operands are the coordinates of `corner`, with the innermost first.
  template <class... Operands>
  static void with_corner(const char* text, const char* constraints, const position& corner, const Operands&... first) {
    [&]<std::size_t... D>(std::index_sequence<D...>) {
      detail::hopper::emit(text, constraints, first..., corner[Rank - 1 - D]...);
    }(std::make_index_sequence<Rank>{});
  }

  static constexpr detail::hopper::text constraints_after(std::string_view first) {
    detail::hopper::text made;
    return (made << first).repeat(",r", Rank) << ",memory";
  }

  static constexpr detail::hopper::text load_text(bool multicasts) {
    detail::hopper::text made;
    made << "cp.async.bulk.tensor." << Rank << "d.shared::cluster.global.mbarrier::complete_tx::bytes"
         << (multicasts ? ".multicast::cluster" : "") << " [%0], [%2, ";
    return made.list(multicasts ? 4 : 3, Rank) << (multicasts ? "], [%1], %3;" : "], [%1];");
  }

  static constexpr detail::hopper::text store_text() {
    detail::hopper::text made;
    made << "cp.async.bulk.tensor." << Rank << "d.global.shared::cta.bulk_group [%1, ";
    return made.list(2, Rank) << "], [%0];";
  }

  // The driver's encoding starts with the view's address, so a launch checks that as it does any pointer.
  [[maybe_unused]] T* data_ = nullptr;
  [[maybe_unused]] std::uint64_t encoded_[15] = {};
};

/// Lets a later tensor copy or warpgroup product read what this thread has written to shared memory. If another thread
/// starts that operation, a barrier must follow.
inline void publish_shared() { detail::hopper::emit("fence.proxy.async.shared::cta;", "memory"); }

/// Ends a stage, which consists of the tensor stores that this thread has started since its last call.
inline void commit_stores() { detail::hopper::emit("cp.async.bulk.commit_group;", "memory"); }

/// Waits until all but the newest `Pending` stages of stores have read their shared memory. The group must not end
/// before its stores have done so.
template <std::uint32_t Pending = 0> void wait_for_stores_to_read() {
  detail::hopper::emit("cp.async.bulk.wait_group.read %0;", "n,memory", Pending);
}

/// Waits until all but the newest `Pending` stages of stores have written their buffers.
template <std::uint32_t Pending = 0> void wait_for_stores() {
  detail::hopper::emit("cp.async.bulk.wait_group %0;", "n,memory", Pending);
}

}  // namespace weft::hopper
