// Warpgroups: sets of 128 consecutive threads that multiply matrices in shared memory asynchronously.
//
// Every thread of the warpgroup must reach each warpgroup function, with the same arguments.
#pragma once

#include <weft/hopper/tensor_copy.hpp>
#include <weft/kernel/vec.hpp>
#include <weft/tiles/tile.hpp>

namespace weft::hopper {

/// Which elements of an operand are contiguous in memory: those along the depth, or those along the sum's rows or
/// columns.
enum class contiguous : std::uint8_t { depth, across };

/// An operand of a warpgroup product in shared memory. It has the layout that a swizzled `tensor_map` writes, in which
/// each line is as wide as the swizzle.
template <class T, contiguous Along = contiguous::depth> class matrix {
  static_assert(detail::tiles::one_of<T, half, bfloat16, tf32, std::int8_t, fp8_e4m3, fp8_e5m2>,
                "weft: a warpgroup multiplies half, bfloat16, tf32, std::int8_t, fp8_e4m3 or fp8_e5m2");
  static_assert(Along == contiguous::depth || sizeof(T) == 2, "weft: only 16-bit operands may be contiguous::across");

 public:
  /// The depth that one `multiply_add` covers.
  static constexpr std::uint32_t depth = 32 / sizeof(T);

  /// Describes the operand that starts at `first`, which must be aligned to 8 lines. With `contiguous::across`, an
  /// operand that is wider than a line continues in further boxes, each `box_stride` elements after the previous one.
  template <swizzle Pattern> static matrix at(const T* first, std::uint32_t box_stride = 0) {
    static_assert(Pattern != swizzle::none, "weft: a warpgroup's operand must be swizzled");
    constexpr std::uint64_t line = static_cast<std::uint32_t>(Pattern), mode = line == 128 ? 1 : line == 64 ? 2 : 3;
    std::uint32_t address = 0;
    detail::hopper::emit("mov.b32 %0, %1;", "=r,s", address, first);
    const std::uint32_t stride = Along == contiguous::depth ? 1 : box_stride * sizeof(T) / 16;
    return matrix((address & 0x3ffff) / 16 | stride << 16, line * 8 / 16 | mode << 30, line);
  }

  /// Returns the operand that starts `steps` times `depth` further along the depth. With `contiguous::depth`, it must
  /// stay within a line.
  matrix step(std::uint32_t steps) const {
    return matrix(low_ + steps * (Along == contiguous::depth ? 2 : line_bytes_), high_, line_bytes_);
  }

  /// Returns the matrix descriptor that the `wgmma` instruction takes.
  std::uint64_t descriptor() const { return std::uint64_t{high_} << 32 | low_; }

 private:
  matrix(std::uint32_t low, std::uint32_t high, std::uint32_t line_bytes)
      : low_(low), high_(high), line_bytes_(line_bytes) {}

  std::uint32_t low_, high_, line_bytes_;
};

/// This thread's share of a warpgroup's sums, which have 64 rows. Each warp holds 16 of the rows.
template <class Sum, std::uint32_t Columns> struct accumulator {
  static_assert(detail::tiles::one_of<Sum, float, std::int32_t>, "weft: an accumulator holds float or std::int32_t");
  static_assert(Columns != 0 && Columns <= 256 && Columns % (std::is_integral_v<Sum> ? 16 : 8) == 0,
                "weft: an accumulator has up to 256 columns: a multiple of 8, or of 16 for integers");

  /// The number of sums that each thread holds.
  static constexpr std::uint32_t size = Columns / 2;

  /// Returns the row of this thread's `i`th value.
  static std::uint32_t row(std::uint32_t i) {
    return group::rank() / 32 % 4 * 16 + group::rank() % 32 / 4 + i / 2 % 2 * 8;
  }
  /// Returns the column of this thread's `i`th value.
  static std::uint32_t column(std::uint32_t i) { return i / 4 * 8 + group::rank() % 4 * 2 + i % 2; }

  /// The sums that this thread holds.
  Sum values[size];
};

}  // namespace weft::hopper

namespace weft::detail::hopper {

template <class T> constexpr std::string_view name_of() {
  if (std::is_same_v<T, fp8_e4m3>) return "e4m3";
  if (std::is_same_v<T, fp8_e5m2>) return "e5m2";
  constexpr std::string_view names[] = {"f16", "bf16", "tf32", "s8"};
  return names[static_cast<int>(tiles::element_of<T>)];
}

/// Returns the text of a `wgmma` instruction. Its operands are the sums, whether to add to them, the right matrix, and
/// the left matrix or its four registers.
template <class T, std::size_t Columns>
constexpr text product_text(bool left_in_registers, bool left_across, bool right_across) {
  constexpr std::size_t sums = Columns / 2;
  text made;
  made << "{ .reg .pred adds; setp.ne.b32 adds, %" << sums << ", 0; wgmma.mma_async.sync.aligned.m64n" << Columns << "k"
       << 32 / sizeof(T) << (std::is_integral_v<T> ? ".s32." : ".f32.") << name_of<T>() << "." << name_of<T>() << " ";
  made.list(0, sums) << ", ";
  left_in_registers ? made.list(sums + 2, 4) : made << "%" << sums + 2;
  made << ", %" << sums + 1 << (std::is_integral_v<T> ? ", adds" : ", adds, 1, 1");
  if (sizeof(T) == 2 && !left_in_registers) made << (left_across ? ", 1" : ", 0");
  if (sizeof(T) == 2) made << (right_across ? ", 1" : ", 0");
  return made << "; }";
}

template <class Sum> constexpr text sums_and(std::size_t sums, std::string_view rest) {
  text made;
  return made.repeat(std::is_integral_v<Sum> ? "+r," : "+f,", sums) << rest;
}

template <class Sum, std::size_t Size, class... Rest>
void emit_on(const char* text, const char* constraints, Sum (&values)[Size], const Rest&... rest) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    if (on_sm_90()) assembly<target::cuda>(text, constraints, values[I]..., rest...);
  }(std::make_index_sequence<Size>{});
}

/// Keeps the compiler from moving uses of the sums past this point.
template <class Sum, std::uint32_t Columns> void pin(weft::hopper::accumulator<Sum, Columns>& sums) {
  static constexpr text constraints = sums_and<Sum>(Columns / 2, "memory");
  emit_on("", constraints.letters, sums.values);
}

}  // namespace weft::detail::hopper

namespace weft::hopper::warpgroup {

/// The number of threads in a warpgroup.
inline constexpr std::uint32_t size = 128;

/// Returns the index of this thread's warpgroup in its group.
inline std::uint32_t id() { return subgroup::shuffle(group::rank() / size, 0); }

/// Waits for the threads of this warpgroup, as `group::barrier` does for a group.
inline void barrier() { detail::hopper::emit("barrier.cta.sync.aligned %0, 128;", "r,memory", id() + 1); }

/// Lowers the number of registers of each of the warpgroup's threads to `Count`. The kernel must declare
/// `fixed_group_size` and `resident_groups`, which determine how many it starts with.
template <std::uint32_t Count> void release_registers() {
  static_assert(Count >= 24 && Count <= 256 && Count % 8 == 0, "weft: a thread has 24 to 256 registers, in eights");
  if (detail::hopper::on_sm_90()) assembly<target::cuda>("setmaxnreg.dec.sync.aligned.u32 %0;", "n", Count);
}

/// Raises the number of registers of each of the warpgroup's threads to `Count`, and waits until the group has that
/// many to spare. The kernel must declare `fixed_group_size` and `resident_groups`.
template <std::uint32_t Count> void acquire_registers() {
  static_assert(Count >= 24 && Count <= 256 && Count % 8 == 0, "weft: a thread has 24 to 256 registers, in eights");
  if (detail::hopper::on_sm_90()) assembly<target::cuda>("setmaxnreg.inc.sync.aligned.u32 %0;", "n", Count);
}

/// Starts a stage of products into these accumulators.
template <class... Accumulators> void begin(Accumulators&... sums) {
  (detail::hopper::pin(sums), ...);
  if (detail::hopper::on_sm_90()) assembly<target::cuda>("wgmma.fence.sync.aligned;", "memory");
}

/// Starts to compute `sums += left * right`, or `sums = left * right` if `add` is false.
template <class T, std::uint32_t Columns, contiguous Left, contiguous Right>
void multiply_add(accumulator<sum_of<T>, Columns>& sums, const matrix<T, Left>& left, const matrix<T, Right>& right,
                  bool add = true) {
  using namespace detail::hopper;
  static constexpr text instruction =
                            product_text<T, Columns>(false, Left == contiguous::across, Right == contiguous::across),
                        constraints = sums_and<sum_of<T>>(Columns / 2, "r,l,l,memory");
  emit_on(instruction.letters, constraints.letters, sums.values, std::uint32_t{add}, right.descriptor(),
          left.descriptor());
}

/// Starts to compute `sums += left * right`, or `sums = left * right` if `add` is false, with the left operand in
/// registers. For 16-bit types, its elements are in the order of an accumulator's values.
template <class T, std::uint32_t Columns, contiguous Right>
void multiply_add(accumulator<sum_of<T>, Columns>& sums, const vec<T, 16 / sizeof(T)>& left,
                  const matrix<T, Right>& right, bool add = true) {
  using namespace detail::hopper;
  static constexpr text instruction = product_text<T, Columns>(true, false, Right == contiguous::across),
                        constraints = sums_and<sum_of<T>>(Columns / 2, "r,l,r,r,r,r,memory");
  const auto words = std::bit_cast<vec<std::uint32_t, 4>>(left);
  emit_on(instruction.letters, constraints.letters, sums.values, std::uint32_t{add}, right.descriptor(), words[0],
          words[1], words[2], words[3]);
}

/// Ends the stage of products that `begin` started.
inline void commit() {
  if (detail::hopper::on_sm_90()) assembly<target::cuda>("wgmma.commit_group.sync.aligned;", "memory");
}

/// Waits until all but the newest `Pending` stages have finished with their operands. Pass the accumulators that are
/// complete by then. No other accumulator may be read or written.
template <std::uint32_t Pending = 0, class... Accumulators> void wait(Accumulators&... sums) {
  if (detail::hopper::on_sm_90()) assembly<target::cuda>("wgmma.wait_group.sync.aligned %0;", "n,memory", Pending);
  (detail::hopper::pin(sums), ...);
}

}  // namespace weft::hopper::warpgroup
