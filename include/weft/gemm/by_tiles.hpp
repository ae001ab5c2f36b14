// A product on any matrix unit, written with the portable tiles and copies.
#pragma once

#include <weft/gemm/operands.hpp>

namespace weft::detail::algorithms::gemm {

struct tile_shape {
  uint32_t down, across;   ///< subgroups
  uint32_t rows, columns;  ///< of each subgroup's sums
  uint32_t depth;
  uint32_t stages;  ///< in shared memory. With 1, registers are the second
  shape_for targets = shape_for::any;
  bool has_edges = true;  ///< whether a group's part, or a stage, may reach past the matrices

  constexpr uint32_t subgroups() const { return down * across; }
  constexpr uint32_t group_rows() const { return down * rows; }
  constexpr uint32_t group_columns() const { return across * columns; }
  constexpr bool divides(const sizes& size) const {
    return size.rows % group_rows() == 0 && size.columns % group_columns() == 0 && size.depth % depth == 0;
  }
};

/// Declares a group of `Subgroups`, and gives their width.
template <uint32_t Subgroups> uint32_t declare_subgroups() {
  const auto of_width = []<uint32_t Lanes>() {
    fixed_group_size<Subgroups * Lanes>();
    return Lanes;
  };
  const tiles::family kind = tiles::matrix_unit::kind();
  // The checker has no matrix unit, and takes this kernel only for tests.
  if (!on(target::check) && (kind == tiles::family::lavapipe || !tiles::matrix_unit::multiplies(tiles::element::half)))
    builtin::unavailable("it needs a matrix unit with subgroups of 32 or 64");
  return kind == tiles::family::cdna ? of_width.template operator()<64>() : of_width.template operator()<32>();
}

/// An operand's lines in a stage, and a thread's share of copying them.
template <class T, uint32_t Side, uint32_t Depth, bool AlongDepth> class line_stage {
 public:
  static constexpr uint32_t piece = piece_of<T>, length = AlongDepth ? Depth : Side, count = AlongDepth ? Side : Depth;
  /// An odd number of pieces puts eight lines in different banks.
  static constexpr uint32_t pitch = length + piece, size = count * pitch, pieces = count * length / piece;

  line_stage(const lines<T>& from, uint32_t batch, uint32_t first, uint32_t threads)
      : from_(from),
        apart_(threads / (length / piece)),
        line_(local_id().x / (length / piece)),
        offset_(local_id().x % (length / piece) * piece),
        first_(first),
        next_(from.start(batch) +
              (AlongDepth ? (first + line_) * from.stride + offset_ : line_ * from.stride + first + offset_)) {}

  /// Calls `copy(place in the stage, source, whether that exists)` for the steps from `k` on, and moves past them.
  template <bool HasEdges, class Copy> void advance(uint32_t k, const Copy& copy) {
    const uint32_t lines_left = AlongDepth ? from_.across - first_ : from_.depth - least_of(k, from_.depth);
    const bool is_in_line = AlongDepth ? k + offset_ < from_.depth : first_ + offset_ < from_.across;
    repeat<true>(count / apart_, [&](uint32_t i) {
      copy((line_ + i * apart_) * pitch + offset_, next_ + i * apart_ * from_.stride,
           !HasEdges || (is_in_line && line_ + i * apart_ < lines_left));
    });
    // With no tests, the fetches past the end repeat the last.
    if (HasEdges || k + Depth < from_.depth) next_ += AlongDepth ? Depth : Depth * from_.stride;
  }

  template <class Tile> static void load(Tile& tile, const T* stage, uint32_t across, uint32_t k, bool is_left) {
    const T* const first = stage + (AlongDepth ? across * pitch + k : k * pitch + across);
    AlongDepth == is_left ? tile.load_rows(first, pitch) : tile.load_columns(first, pitch);
  }

 private:
  lines<T> from_;
  uint32_t apart_, line_, offset_, first_;
  const T* next_;
};

template <tile_shape S, bool LeftAlongDepth, bool RightAlongDepth, class T> class tile_product {
  using left_stage = line_stage<T, S.group_rows(), S.depth, LeftAlongDepth>;
  using right_stage = line_stage<T, S.group_columns(), S.depth, RightAlongDepth>;
  using piece = vec<T, piece_of<T>>;

  static constexpr uint32_t stage_size = left_stage::size + right_stage::size, steps = S.depth / 16;
  static constexpr uint32_t patch_pitch = S.columns + 8, patch_size = 16 * patch_pitch;
  static constexpr uint32_t most_pieces = (left_stage::pieces + right_stage::pieces) / (S.subgroups() * 32);

 public:
  static constexpr uint32_t shared_bytes =
      std::max(S.stages * stage_size * sizeof(T), S.subgroups() * patch_size * sizeof(float));

  tile_product(const lines<T>& a, const lines<T>& b, part own, uint32_t lanes)
      : own_(own),
        lanes_(lanes),
        left_(a, own.batch, own.row, S.subgroups() * lanes),
        right_(b, own.batch, own.column, S.subgroups() * lanes) {
    repeat<true>(S.rows / 16, [&](uint32_t i) { sums_[i].fill(0); });
  }

  /// While one stage is multiplied the next are on their way, and so are the operands of the next step.
  void multiply(uint32_t depth)
    requires(S.stages > 1)
  {
    async_copy<most_pieces> copies;
    const auto fetch = [&](uint32_t stage, uint32_t k) {
      advance(stage, k, [&](T* to, const T* from, bool exists) { copies.start(to, from, exists); });
      copies.commit();
    };
    const auto turn_to = [&](uint32_t stage) {
      copies.template wait<S.stages - 2>();
      group::barrier();
      load(stage, 0);
    };
    repeat<true>(S.stages - 1, [&](uint32_t stage) { fetch(stage, stage * S.depth); });
    turn_to(0);
#pragma nounroll
    for (uint32_t k = 0, stage = 0, freed = S.stages - 1; k < depth; k += S.depth) {
      const uint32_t next = stage + 1 == S.stages ? 0 : stage + 1;
      repeat<true>(steps, [&](uint32_t step) {
        step + 1 == steps ? turn_to(next) : load(stage, step + 1);
        if (step == 0) fetch(freed, k + (S.stages - 1) * S.depth);
        multiply_step(step);
      });
      freed = std::exchange(stage, next);
    }
    copies.wait();
  }

  void multiply(uint32_t depth)
    requires(S.stages == 1)
  {
    piece held[most_pieces];
    T* places[most_pieces];
    const auto fetch = [&](uint32_t k) {
      uint32_t i = 0;
      advance(0, k, [&](T* to, const T* from, bool exists) {
        places[i] = to;
        held[i++] = exists ? piece::load(from) : piece::splat(0);
      });
    };
    const auto put = [&] { repeat<true>(most_pieces * 32 / lanes_, [&](uint32_t i) { held[i].store(places[i]); }); };
    fetch(0);
    put();
    fetch(S.depth);
#pragma nounroll
    for (uint32_t k = 0; k < depth; k += S.depth) {
      group::barrier();
      load(0, 0);
      repeat<true>(steps, [&](uint32_t step) {
        if (step + 1 == steps) {
          group::barrier();
          put();
          fetch(k + 2 * S.depth);
        } else {
          load(0, step + 1);
        }
        multiply_step(step);
      });
    }
  }

  /// Sums pass through shared memory, so that a thread has neighbours to write.
  template <class Output> void write(const Output& out) {
    float* const patch = reinterpret_cast<float*>(memory_) + local_id().x / lanes_ * patch_size;
    group::barrier();
#pragma nounroll
    for (uint32_t band = 0; band < S.rows / 16; ++band) {
      sums_[0].store_rows(patch, patch_pitch);
      repeat<true>(S.rows / 16 - 1, [&](uint32_t i) { sums_[i] = sums_[i + 1]; });
      subgroup::barrier();
#pragma nounroll
      for (uint32_t i = 0; i < 16 * S.columns; i += 4 * lanes_) {
        const uint32_t index = i + local_id().x % lanes_ * 4, down = index / S.columns, across = index % S.columns;
        out.write_four(vec<float, 4>::load(patch + down * patch_pitch + across), own_.batch,
                       own_.row + row_ + band * 16 + down, own_.column + column_ + across);
      }
      subgroup::barrier();
    }
  }

 private:
  template <class Copy> void advance(uint32_t stage, uint32_t k, const Copy& copy) {
    T* const to = memory_ + stage * stage_size;
    left_.template advance<S.has_edges>(
        k, [&](uint32_t place, const T* from, bool exists) { copy(to + place, from, exists); });
    right_.template advance<S.has_edges>(
        k, [&](uint32_t place, const T* from, bool exists) { copy(to + left_stage::size + place, from, exists); });
  }

  void load(uint32_t stage, uint32_t step) {
    const T* const from = memory_ + stage * stage_size;
    right_stage::load(b_[step % 2], from + left_stage::size, column_, step * 16, false);
    repeat<true>(S.rows / 16,
                 [&](uint32_t i) { left_stage::load(a_[step % 2][i], from, row_ + i * 16, step * 16, true); });
  }

  void multiply_step(uint32_t step) {
    repeat<true>(S.rows / 16, [&](uint32_t i) { multiply_add(sums_[i], a_[step % 2][i], b_[step % 2]); });
  }

  part own_;
  uint32_t lanes_;
  uint32_t row_ = local_id().x / lanes_ / S.across * S.rows, column_ = local_id().x / lanes_ % S.across * S.columns;
  T* memory_ = shared<vec<T, shared_bytes / sizeof(T)>>().elements;
  left_stage left_;
  right_stage right_;
  left_tile<T, 16, 16> a_[2][S.rows / 16];
  right_tile<T, 16, S.columns> b_[2];
  sum_tile<float, 16, S.columns> sums_[S.rows / 16];
};

template <tile_shape S, bool LeftAlongDepth, bool RightAlongDepth, class T, class Output>
void by_tiles(lines<T> a, lines<T> b, Output out) {
  declare_targets<S.targets>();
  tile_product<S, LeftAlongDepth, RightAlongDepth, T> product(
      a, b, own_part<S.group_rows(), S.group_columns()>(out.size), declare_subgroups<S.subgroups()>());
  product.multiply(out.size.depth);
  product.write(out);
}

template <tile_shape S, bool Left, bool Right, class T, class Output>
void launch_by_tiles(const queue& q, const lines<T>& a, const lines<T>& b, const Output& out) {
  q.launch<by_tiles<S, Left, Right, T, Output>>(
      {parts_of(out.size, S.group_rows(), S.group_columns()), S.subgroups() * q.device().limits().subgroup_size}, a, b,
      out);
}

template <bool Left, bool Right, class T, class Output>
void multiply_by_tiles(const dispatch_config& config, const lines<T>& a, const lines<T>& b, const Output& out) {
  constexpr tile_shape cuda_deep{
      .down = 2, .across = 4, .rows = 64, .columns = 64, .depth = 64, .stages = 3, .targets = shape_for::cuda};
  constexpr tile_shape cuda_shallow{
      .down = 2, .across = 4, .rows = 64, .columns = 64, .depth = 32, .stages = 3, .targets = shape_for::cuda};
  constexpr tile_shape rocm_large{
      .down = 2, .across = 4, .rows = 64, .columns = 64, .depth = 32, .stages = 1, .targets = shape_for::rocm};
  constexpr tile_shape vulkan_without_edges{.down = 2,
                                            .across = 2,
                                            .rows = 64,
                                            .columns = 64,
                                            .depth = 64,
                                            .stages = 1,
                                            .targets = shape_for::vulkan,
                                            .has_edges = false};
  constexpr tile_shape vulkan_with_edges{
      .down = 2, .across = 2, .rows = 64, .columns = 64, .depth = 64, .stages = 1, .targets = shape_for::vulkan};
  constexpr tile_shape small{.down = 2, .across = 2, .rows = 32, .columns = 32, .depth = 32, .stages = 3};
  if (config.tier == tier::large && config.prefers_large_tiles(parts_of(out.size, 128, 256))) {
    if (config.runs_on(target::cuda) &&
        config.limits().max_shared_bytes >= tile_product<cuda_deep, Left, Right, T>::shared_bytes)
      return launch_by_tiles<cuda_deep, Left, Right>(config.q, a, b, out);
    if (config.runs_on(target::cuda)) return launch_by_tiles<cuda_shallow, Left, Right>(config.q, a, b, out);
    if (config.runs_on(target::rocm)) return launch_by_tiles<rocm_large, Left, Right>(config.q, a, b, out);
    if (vulkan_without_edges.divides(out.size))
      return launch_by_tiles<vulkan_without_edges, Left, Right>(config.q, a, b, out);
    return launch_by_tiles<vulkan_with_edges, Left, Right>(config.q, a, b, out);
  }
  launch_by_tiles<small, Left, Right>(config.q, a, b, out);
}

}  // namespace weft::detail::algorithms::gemm
