// Where the rows of softmax and the norms lie, and how threads share them.
#pragma once

#include <weft/algorithms/config.hpp>
#include <weft/algorithms/divisor.hpp>

#include <array>

namespace weft::detail::algorithms::normalisation {

using std::ptrdiff_t;

/// How a kernel reaches the elements of a row.
enum class access : std::uint8_t {
  plain,      ///< One element at a time with any stride, in little code. It suits drivers that run on a processor.
  strided,    ///< Several elements at a time with any stride, on a GPU.
  vectors,    ///< 16 aligned bytes at a time, on a GPU.
  processor,  ///< Contiguous elements, on the CPU, where a group is one SIMD vector.
};

template <access Access> void declare_targets() {
  if constexpr (Access == access::plain) for_all_except<target::cuda, target::rocm, target::metal>();
  if constexpr (Access == access::strided || Access == access::vectors) for_all_except<target::cpu>();
  if constexpr (Access == access::processor) {
    only_for<target::cpu>();
    fixed_group_size<processor_lanes>();
  }
}

/// A call has up to two inputs and one output, all of the same shape.
enum operand_index : std::uint8_t { first_input, second_input, output, operand_count };

inline constexpr uint32_t max_outer_rank = 7, max_subgroups = 64;

/// Where the rows of a call's operands lie.
struct row_layout {
  using offsets = std::array<ptrdiff_t, operand_count>;

  offsets starts(uint32_t row) const {
    offsets start = {};
#pragma unroll
    for (uint32_t d = 0; d < max_outer_rank; ++d) {
      const bool is_outermost = d + 1 >= outer_rank;
      uint32_t index = row;
      if (!is_outermost) {
        const divisor::result split = extents[d].divide(row);
        row = split.quotient;
        index = split.remainder;
      }
#pragma unroll
      for (uint32_t i = 0; i < operand_count; ++i) start[i] += index * strides[d][i];
      if (is_outermost) break;
    }
    return start;
  }

  uint32_t rows, length, outer_rank;
  uint32_t skew;                    ///< The elements by which the first input starts past a multiple of 16 bytes.
  divisor extents[max_outer_rank];  ///< The outer dimensions, from the innermost of them.
  offsets steps;                    ///< The strides along a row.
  offsets strides[max_outer_rank];
};

template <class T> struct row_operands {
  const T* inputs[2];
  T* result;
  row_layout layout;
};

/// One value for each position in a row, or `data == nullptr` for none.
template <class T> struct per_feature {
  T* data;
  ptrdiff_t step;
};

template <class T, access Access> inline constexpr uint32_t width_of = Access == access::vectors ? 16 / sizeof(T) : 1;

/// Returns how many accesses to each input a thread keeps in registers.
template <class T, access Access> constexpr uint32_t held_accesses(uint32_t inputs) {
  if (Access == access::plain) return 1;
  if (Access == access::processor) return 2;
  return (Access == access::strided && sizeof(T) < 8 ? 8 : 4) / inputs;
}

struct row_grid {
  grid shape;
  uint32_t team_size;
};

/// Chooses the smallest team that holds a row, or a larger one if the rows are too few to fill the device.
template <class T, access Access>
row_grid grid_for(const dispatch_config& config, const row_layout& layout, uint32_t inputs, bool has_edges) {
  if (config.tier == tier::processor) return {{layout.rows, processor_lanes}, processor_lanes};
  // A driver compiles a kernel again for each group size, so the plain kernel keeps to one, and Vulkan to a few.
  constexpr bool has_one_size = Access == access::plain;
  const uint32_t wanted = has_one_size ? max_subgroups : config.tier == tier::large ? 512 : 256;
  const size_t most = std::bit_floor(min_of(max_group_width(config.limits()), wanted));
  const size_t lanes = min_of<size_t>(config.limits().subgroup_size, most),
               accesses = layout.length / width_of<T, Access>;
  size_t team = divide_up(accesses, held_accesses<T, Access>(inputs));
  if (team * layout.rows < size_t{config.limits().compute_units} * 128) team = accesses;
  // A team covers a whole cache line in each access, and has a thread for each element at a row's edges.
  team = std::max(team, min_of(accesses, 128 / (width_of<T, Access> * sizeof(T))));
  if (has_edges) team = std::max<size_t>(team, 2 * width_of<T, Access>);
  if (team > lanes && most > lanes) {
    if (config.runs_on(target::vulkan) || config.runs_on(target::webgpu)) team = std::bit_ceil(team);
    team = has_one_size ? most : min_of(divide_up(team, lanes) * lanes, most);
    return {{layout.rows, team}, static_cast<uint32_t>(team)};
  }
  team = min_of(std::bit_ceil(team), lanes);
  const size_t threads = min_of(most, 128);
  return {{divide_up(layout.rows, threads / team), threads}, static_cast<uint32_t>(team)};
}

}  // namespace weft::detail::algorithms::normalisation
