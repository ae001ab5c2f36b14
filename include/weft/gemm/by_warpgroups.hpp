// A product on Hopper, as a persistent kernel: each group computes many tiles. One thread streams the operands in, and
// warpgroups multiply them.
#pragma once

#include <weft/gemm/operands.hpp>
#include <weft/hopper.hpp>

namespace weft::detail::algorithms::gemm {

namespace sm_90 = weft::hopper;

/// How a group of `by_warpgroups` covers its tiles of the result.
struct warpgroup_config {
  uint32_t rows, columns;  ///< The size of a group's tile.
  uint32_t stages;
  uint32_t cluster = 1;  ///< The groups above one another that share the right operand by multicast.
  uint32_t band = 8;     ///< The clusters above one another that share the right operand in the cache.

  constexpr uint32_t consumers() const { return rows / 64; }
  constexpr uint32_t threads() const { return (consumers() + 1) * 128; }
};

/// Tensor copies move the operands in square boxes of 128-byte lines. A warp writes its results in boxes of 16 such
/// lines.
inline constexpr uint32_t box_side = 64, box_size = box_side * box_side, result_box_rows = 16;
inline constexpr auto box_swizzle = sm_90::swizzle::bytes_128;

template <class T, class Out> struct product_maps {
  sm_90::tensor_map<const T, 3> left, right;
  sm_90::tensor_map<Out, 3> result;  ///< Only an aligned result has a map.
  bool left_has_batches, right_has_batches;
  /// The lines in a box of the left operand. A product with few rows has fewer, since filling a box with zeros takes as
  /// long as copying.
  uint32_t left_box_lines;
};

template <warpgroup_config S, bool LeftAlongDepth, bool RightAlongDepth, class T, class Output>
class warpgroup_product {
  using Out = Output::value_type;
  using sums = sm_90::accumulator<float, S.columns>;

  static constexpr uint32_t left_boxes = S.rows / box_side, right_boxes = S.columns / box_side,
                            warps = 4 * S.consumers();
  static constexpr uint32_t result_columns = 128 / sizeof(Out);

  struct alignas(1024) memory {
    T operands[S.stages][left_boxes + right_boxes][box_size];
    Out results[warps][2][result_box_rows * result_columns];
    sm_90::mbarrier filled[S.stages], emptied[S.stages];
  };

  struct cursor {
    void advance() {
      if (++stage != S.stages) return;
      stage = 0;
      ++phase;
    }

    uint32_t stage = 0, phase = 0;
  };

 public:
  warpgroup_product(const product_maps<T, Out>& maps, const Output& out) : maps_(maps), out_(out) {
    if (local_id().x < S.stages) {
      shared_.filled[local_id().x].init(1);
      shared_.emptied[local_id().x].init(warps * S.cluster);
    }
    S.cluster == 1 ? group::barrier() : sm_90::cluster::barrier();
  }

  void produce() {
    cursor next;
    for_each_tile([&](output_tile own) {
#pragma nounroll
      for (uint32_t k = 0; k < out_.size.depth; k += box_side, next.advance()) {
        sm_90::mbarrier& filled = shared_.filled[next.stage];
        auto& boxes = shared_.operands[next.stage];
        shared_.emptied[next.stage].wait(next.phase - 1);
        filled.arrive_expecting((left_boxes * maps_.left_box_lines + right_boxes * box_side) * box_side * sizeof(T));
        repeat<true>(left_boxes, [&](uint32_t i) {
          maps_.left.load(boxes[i],
                          corner<LeftAlongDepth>(maps_.left_has_batches ? own.batch : 0, own.row + i * box_side, k),
                          filled);
        });
        repeat<true>(right_boxes / S.cluster, [&](uint32_t n) {
          const uint32_t i = n * S.cluster + rank();
          const auto at =
              corner<RightAlongDepth>(maps_.right_has_batches ? own.batch : 0, own.column + i * box_side, k);
          S.cluster == 1 ? maps_.right.load(boxes[left_boxes + i], at, filled)
                         : maps_.right.multicast(boxes[left_boxes + i], at, filled, (1 << S.cluster) - 1);
        });
      }
    });
  }

  void consume(uint32_t consumer) {
    cursor next;
    uint32_t written = 0;
    for_each_tile([&](output_tile own) {
      sums total;
      uint32_t previous = 0;
#pragma nounroll
      for (uint32_t k = 0; k < out_.size.depth; k += box_side, next.advance()) {
        const auto a = operand<LeftAlongDepth>(shared_.operands[next.stage][consumer]);
        const auto b = operand<RightAlongDepth>(shared_.operands[next.stage][left_boxes]);
        shared_.filled[next.stage].wait(next.phase);
        sm_90::warpgroup::begin(total);
        repeat<true>(box_side / a.depth, [&](uint32_t step) {
          sm_90::warpgroup::multiply_add(total, a.step(step), b.step(step), k != 0 || step != 0);
        });
        sm_90::warpgroup::commit();
        sm_90::warpgroup::wait<1>();
        if (k != 0) release(previous);
        previous = next.stage;
      }
      sm_90::warpgroup::wait(total);
      release(previous);
      write(total, {own.batch, own.row + consumer * 64, own.column}, consumer, written);
    });
    if (subgroup::lane() == 0) sm_90::wait_for_stores_to_read();
  }

 private:
  static uint32_t rank() { return group_id().x % S.cluster; }

  template <class Visit> void for_each_tile(const Visit& visit) const {
    const sizes& size = out_.size;
    const uint32_t down = (size.rows + S.rows * S.cluster - 1) / (S.rows * S.cluster),
                   across = (size.columns + S.columns - 1) / S.columns;
#pragma nounroll
    for (uint32_t n = group_id().x / S.cluster; n < size.batches * down * across; n += group_count().x / S.cluster) {
      const output_tile own = output_tile::numbered(n, down, across, S.band);
      visit(output_tile{own.batch, (own.row * S.cluster + rank()) * S.rows, own.column * S.columns});
    }
  }

  template <bool AlongDepth>
  static std::array<std::int32_t, 3> corner(std::int32_t batch, std::int32_t across, std::int32_t k) {
    return {batch, AlongDepth ? across : k, AlongDepth ? k : across};
  }

  template <bool AlongDepth> static auto operand(const T* box) {
    return sm_90::matrix < T, AlongDepth ? sm_90::contiguous::depth
                                         : sm_90::contiguous::across > ::template at<box_swizzle>(box, box_size);
  }

  void release(uint32_t stage) {
    if (subgroup::lane() >= S.cluster) return;
    S.cluster == 1 ? shared_.emptied[stage].arrive() : shared_.emptied[stage].arrive_in(subgroup::lane());
  }

  void write(sums& total, output_tile own, uint32_t consumer, uint32_t& written) {
    const uint32_t warp = subgroup::id() % 4;
    own.row += warp * result_box_rows;
    if (own.row >= out_.size.rows) return;
    auto& boxes = shared_.results[consumer * 4 + warp];
    if (out_.is_aligned && own.row + result_box_rows <= out_.size.rows && own.column + S.columns <= out_.size.columns)
      return write_boxes(total, own, boxes, written);
    write_fours(total, own, reinterpret_cast<float*>(boxes));
  }

  /// Writes a warp's sums with tensor copies. All its rows and columns must lie within an aligned result.
  void write_boxes(sums& total, output_tile own, auto& boxes, uint32_t& written) {
    const auto row = [&](uint32_t i) { return size_t{own.row + sums::row(0) % 16} + i / 2 % 2 * 8; };
    const auto column = [&](uint32_t i) { return size_t{own.column + sums::column(0)} + i / 4 * 8 + i % 2; };
    if (out_.beta != 0) {
      repeat<true>(sums::size / 2, [&](uint32_t pair) {
        const auto old = vec<Out, 2>::load(&out_.at(own.batch, row(2 * pair), 0) + column(2 * pair));
        for (const uint32_t i : {0, 1})
          total.values[2 * pair + i] = out_.alpha * total.values[2 * pair + i] + out_.beta * convert<float>(old[i]);
      });
    } else if (out_.alpha != 1) {
      repeat<true>(sums::size, [&](uint32_t i) { total.values[i] *= out_.alpha; });
    }
    repeat<true>(S.columns / result_columns, [&](uint32_t n) {
      vec<Out, 2> pairs[result_columns / 4];
      repeat<true>(result_columns / 4, [&](uint32_t pair) {
        const auto finished = [&](uint32_t i) { return out_.finish(total.values[i], own.batch, row(i), column(i)); };
        const uint32_t i = n * result_columns / 2 + 2 * pair;
        pairs[pair] = convert_pair(finished(i), finished(i + 1));
      });
      Out* const box = boxes[written++ % 2];
      if (subgroup::lane() == 0) sm_90::wait_for_stores_to_read<1>();
      subgroup::barrier();
      repeat<true>(result_columns / 4, [&](uint32_t pair) { pairs[pair].store(box + in_box<Out>(2 * pair)); });
      sm_90::publish_shared();
      subgroup::barrier();
      if (subgroup::lane() != 0) return;
      maps_.result.store(box, corner<true>(own.batch, own.row, own.column + n * result_columns));
      sm_90::commit_stores();
    });
  }

  /// Writes a warp's sums four at a time, with bounds checks. The sums shift down by a box in each iteration, so that
  /// the epilogue's code is not repeated for each box.
  void write_fours(sums& total, output_tile own, float* box) {
    if (subgroup::lane() == 0) sm_90::wait_for_stores_to_read();
#pragma nounroll
    for (uint32_t first = own.column; first < min_of(own.column + S.columns, out_.size.columns); first += 32) {
      subgroup::barrier();
      repeat<true>(8, [&](uint32_t pair) {
        vec{total.values[2 * pair], total.values[2 * pair + 1]}.store(box + in_box<float>(2 * pair));
      });
      repeat<true>(sums::size - 16, [&](uint32_t i) { total.values[i] = total.values[i + 16]; });
      subgroup::barrier();
#pragma nounroll
      for (uint32_t i = 4 * subgroup::lane(); i < result_box_rows * 32; i += 4 * 32)
        out_.write_four(vec<float, 4>::load(box + sm_90::swizzled<float>(i, box_swizzle)), own.batch, own.row + i / 32,
                        first + i % 32);
    }
  }

  /// Returns the offset of a thread's `i`th sum in its warp's box.
  template <class Element> static uint32_t in_box(uint32_t i) {
    return sm_90::swizzled<Element>(sums::row(i) % 16 * (128 / sizeof(Element)) + sums::column(i), box_swizzle);
  }

  template <class Value> static vec<Out, 2> convert_pair(Value first, Value second) {
    if constexpr (sizeof(Out) == 2 && std::is_same_v<Value, float>) {
      uint32_t word = 0;
      hopper::emit(std::is_same_v<Out, half> ? "cvt.rn.f16x2.f32 %0, %2, %1;" : "cvt.rn.bf16x2.f32 %0, %2, %1;",
                   "=r,f,f", word, first, second);
      return std::bit_cast<vec<Out, 2>>(word);
    }
    return {convert<Out>(first), convert<Out>(second)};
  }

  const product_maps<T, Out>& maps_;
  const Output& out_;
  memory& shared_ = shared<memory>();
};

template <warpgroup_config S, bool Left, bool Right, class T, class Output>
void by_warpgroups(const product_maps<T, typename Output::value_type>& maps, const Output& out) {
  fixed_group_size<S.threads()>();
  resident_groups<1>();
  if constexpr (S.cluster != 1) sm_90::cluster_size<S.cluster>();
  constexpr bool moves_registers = S.columns > 128;
  warpgroup_product<S, Left, Right, T, Output> product(maps, out);
  if (const uint32_t id = sm_90::warpgroup::id(); id == 0) {
    if (moves_registers) sm_90::warpgroup::release_registers<40>();
    if (local_id().x == 0) product.produce();
  } else {
    if (moves_registers) sm_90::warpgroup::acquire_registers<232>();
    product.consume(id - 1);
  }
  if (S.cluster != 1) sm_90::cluster::barrier();
}

template <class T>
sm_90::tensor_map<const T, 3> map_of(const queue& q, const pitched_operand<T>& operand, uint32_t batches,
                                     uint32_t box_lines) {
  const bool along = operand.along_depth;
  return {q,
          {operand.data,
           {operand.batch_stride == 0 ? 1 : batches, along ? operand.across : operand.depth,
            along ? operand.depth : operand.across},
           {static_cast<ptrdiff_t>(operand.batch_stride), static_cast<ptrdiff_t>(operand.stride), 1}},
          {1, box_lines, box_side},
          box_swizzle};
}

/// Launches `by_warpgroups` and returns true, unless the epilogue can fail: a thread that fails among Hopper's
/// instructions loses the whole device.
template <warpgroup_config S, bool Left, bool Right, class T, class Output>
bool launch_by_warpgroups(const queue& q, const pitched_operand<T>& a, const pitched_operand<T>& b, const Output& out) {
  using Out = Output::value_type;
  const sizes& size = out.size;
  const uint32_t left_lines = Left ? min_of(size.rows, box_side) : box_side;
  product_maps<T, Out> maps{map_of(q, a, size.batches, left_lines),
                            map_of(q, b, size.batches, box_side),
                            {},
                            a.batch_stride != 0,
                            b.batch_stride != 0,
                            left_lines};
  if (out.is_aligned && size.columns >= S.columns)
    maps.result = {q,
                   {out.data,
                    {size.batches, size.rows, size.columns / S.columns * S.columns},
                    {out.batch_stride, out.row_stride, 1}},
                   {1, result_box_rows, 128 / sizeof(Out)},
                   box_swizzle};
  const size_t clusters =
      min_of(tile_count(size, S.rows * S.cluster, S.columns), q.device().limits().compute_units / S.cluster);
  const auto launch =
      candidate<by_warpgroups<S, Left, Right, T, Output>>({clusters * S.cluster, S.threads()}, maps, out);
  const abi::candidate described = access::describe(launch);
  bool can_fail = false;
  check(abi::can_fail(described.code, target::cuda, &can_fail));
  if (!can_fail) check(abi::launch(handle_of(q), described.code, &described.shape, described.arguments));
  return !can_fail;
}

template <bool Left, bool Right, class T, class Output>
bool multiply_by_warpgroups(const dispatch_config& config, const pitched_operand<T>& a, const pitched_operand<T>& b,
                            const Output& out) {
  constexpr warpgroup_config wide{.rows = 128, .columns = 256, .stages = 4, .cluster = 2};
  constexpr warpgroup_config square{.rows = 128, .columns = 128, .stages = 6};
  constexpr warpgroup_config flat{.rows = 64, .columns = 128, .stages = 8};
  constexpr warpgroup_config small{.rows = 64, .columns = 64, .stages = 12};
  // The cost of a configuration is its number of waves, times the relative time of one of its tiles.
  const auto cost = [&](warpgroup_config tiling, double each) {
    return each * divide_up(tile_count(out.size, tiling.rows * tiling.cluster, tiling.columns),
                            config.limits().compute_units / tiling.cluster);
  };
  const double costs[] = {cost(wide, 1), cost(square, 0.54), cost(flat, 0.31), cost(small, 0.24)};
  switch (config.forced_gemm_config.value_or(std::min_element(costs, std::end(costs)) - costs)) {
    case 0: return launch_by_warpgroups<wide, Left, Right>(config.q, a, b, out);
    case 1: return launch_by_warpgroups<square, Left, Right>(config.q, a, b, out);
    case 2: return launch_by_warpgroups<flat, Left, Right>(config.q, a, b, out);
    default: return launch_by_warpgroups<small, Left, Right>(config.q, a, b, out);
  }
}

}  // namespace weft::detail::algorithms::gemm
