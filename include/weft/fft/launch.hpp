// Fits one pass to a device, and launches it.
#pragma once

#include <weft/fft/direct_pass.hpp>
#include <weft/fft/folding.hpp>
#include <weft/fft/tables.hpp>

namespace weft::detail::algorithms::fft {

/// An array on one side of a transform along an axis, and how its elements relate to the transform's points.
template <class T> struct terminal : array<T> {
  uint32_t count;  ///< As in `side`.
  fft::form form = form::complex;
  T conjugation = 1;
  const number<T>* factors = nullptr;
};

/// Complex transforms of all the lines along one axis.
template <class T> struct lines_problem {
  terminal<T> in, out;
  job_extents extents;  ///< The axis has an extent of 1 here.
  size_t axis;
  uint32_t length;
  T scale = 1;
  uint32_t real_length = 0;  ///< The length of the real signal, if a side is folded.
  bool ends_convolution = false;
};

/// A dimension along which a pass has lines: one of the array's, or a digit of the position along the axis.
struct line_range {
  /// Whether `outer` starts where this one ends, so that the two are one range.
  bool continues_in(const line_range& outer) const {
    const auto follows = [&](auto own, auto next) {
      return static_cast<uint64_t>(own) * extent == static_cast<uint64_t>(next);
    };
    return follows(step.in_offset, outer.step.in_offset) && follows(step.out_offset, outer.step.out_offset) &&
           follows(step.in_position, outer.step.in_position) && follows(step.out_position, outer.step.out_position) &&
           follows(step.column, outer.step.column) && follows(in_index, outer.in_index) &&
           follows(out_index, outer.out_index);
  }

  size_t extent = 1;
  line_dimension step = {};
  uint64_t in_index = 0, out_index = 0;
};

/// The part of a line's transform that one pass does.
struct pass_part {
  uint32_t length;
  uint32_t in_step = 1, out_step = 1;
  uint32_t twiddle_period = 0;
  std::vector<line_range> digits = {};
};

/// A pass with no tile to read into is one that folds.
template <class T, class Load, class Store>
void launch_kernel(const queue& q, const grid& groups, const pass<T>& work, const Load& load, const Store& store) {
  if (work.in_points == 0) return q.launch<fold_spectrum<T, Load, Store>>(groups, work, load, store);
  if (q.device().target() == target::cpu) return q.launch<by_vectors<T, Load, Store>>(groups, work, load, store);
  if constexpr (sizeof(T) == 8)
    if (is_emulated<T>(q.device())) return q.launch<by_threads<true, T, Load, Store>>(groups, work, load, store);
  q.launch<by_threads<false, T, Load, Store>>(groups, work, load, store);
}

template <class T> class pass_launcher : public dispatch_config, public tile_tunables {
 public:
  pass_launcher(const queue& on, const function_launcher<T>& with_functions)
      : dispatch_config(on), tile_tunables(current_tile_tunables), with_functions_(with_functions) {}

  bool is_on_processor() const { return runs_on(target::cpu); }

  /// The most points of a line that a tile can hold, with room for padding.
  uint32_t longest_line() const {
    return min_of(max_slots() - (is_on_processor() ? 0 : max_slots() / 16), max_tile_points);
  }
  /// The most points of a column that one pass transforms faster than two.
  uint32_t longest_column() const {
    return is_on_processor() ? longest_factor() : min_of(longest_line(), usable_bytes() / min_column_bytes);
  }
  /// The most points that one pass takes of a line that is split.
  uint32_t longest_factor() const {
    return min_of(longest_line(), is_on_processor() ? vector_tile_bytes / (processor_lanes * sizeof(number<T>))
                                                    : column_tile_bytes() / min_column_bytes);
  }

  static side<T> side_of(const terminal<T>& end, const lines_problem<T>& problem, uint32_t step = 1) {
    const ptrdiff_t along = end.strides[problem.axis], stride = end.form == form::pairs ? 2 * along : along;
    const ptrdiff_t imaginary = end.form == form::pairs ? along : end.is_real ? 0 : 1;
    bool is_whole = imaginary == 1 && end.form != form::hermitian &&
                    reinterpret_cast<std::uintptr_t>(end.data) % sizeof(number<T>) == 0;
    for (size_t d = 0; d < job_rank; ++d) is_whole &= problem.extents[d] == 1 || end.strides[d] % 2 == 0;
    const bool is_plain = is_whole && end.count >= problem.length && end.factors == nullptr && !end.has_function;
    return {end.data, end.factors, stride, imaginary, end.conjugation, step, end.count, end.form, is_whole, is_plain};
  }

  void launch(const lines_problem<T>& problem, const pass_part& part) const {
    const std::vector<line_range> ranges = ranges_of(problem, part);
    submission next = submission_for(problem, part, ranges);
    pass<T>& work = next.work;
    const tile_shape shape = shape_of(problem, part, work, ranges[0]);
    const auto tables = table_cache<T>::get(q.device(), shape);
    next.tables = tables.get();
    work.tile = tables->tile;
    work.in_points = std::max(work.tile.points, part.digits.empty() ? problem.in.count : 0);
    work.out_points = part.digits.empty() ? problem.out.count : part.length;
    work.ends_convolution = problem.ends_convolution || !tables->spectrum.empty();
    if (!tables->chirp.empty()) {
      work.in.factors = work.out.factors = tables->chirp.data();
      work.in.is_plain = work.out.is_plain = false;
    }
    const uint32_t threads = threads_for(*tables);
    work.in_walk = {threads, shape.lines, shape.reads_columns};
    work.out_walk = {threads, shape.lines, shape.writes_columns};
    next.groups = {1, threads, shared_bytes_for(*tables)};
    cover(ranges, next);
  }

  /// Folds the spectra of pairs into those of real signals or, if the input has a point more, the other way.
  void launch_folding(const lines_problem<T>& problem) const {
    const pass_part part{1, problem.length, problem.length, 0, {{problem.length / 2 + 1, {0, 0, 1, 1, 0}}}};
    const std::vector<line_range> ranges = ranges_of(problem, part);
    submission next = submission_for(problem, part, ranges);
    next.work.tile.lines = folds_per_group;
    next.groups.group_size = tier == tier::serial ? 1 : 256;
    cover(ranges, next);
  }

 private:
  struct submission {
    pass<T> work;
    numbering in, out;
    grid groups = {1, 1};
    const device_tables<T>* tables = nullptr;
  };

  static submission submission_for(const lines_problem<T>& problem, const pass_part& part,
                                   std::span<const line_range> ranges) {
    const auto roots = [](uint32_t period) { return period != 0 ? roots_of_unity<T>(period) : roots_of_unity<T>(); };
    const auto numbering_of = [&](const terminal<T>& end, uint64_t line_range::* index) {
      return numbering{end.first_index,
                       {ranges[0].*index, ranges[1].*index, ranges[2].*index},
                       end.index_strides[problem.axis],
                       end.has_function};
    };
    return {{.in = side_of(problem.in, problem, part.in_step),
             .out = side_of(problem.out, problem, part.out_step),
             .dimensions = {ranges[0].step, ranges[1].step, ranges[2].step},
             .twiddle_roots = roots(part.twiddle_period),
             .fold_roots = roots(problem.real_length),
             .scale = problem.scale},
            numbering_of(problem.in, &line_range::in_index),
            numbering_of(problem.out, &line_range::out_index)};
  }

  /// A table entry has 16 bits for a slot. A few bytes stay free for the driver and the kernel's own variables.
  uint32_t max_slots() const {
    const uint32_t slots = (limits().max_shared_bytes - (is_on_processor() ? 8192 : 256)) / sizeof(number<T>);
    return min_of(is_on_processor() ? slots / processor_lanes : slots, 1U << 15);
  }
  uint32_t usable_bytes() const { return (max_slots() - max_slots() / 16) * sizeof(number<T>); }
  uint32_t column_tile_bytes() const { return min_of(max_column_tile_bytes, usable_bytes()); }

  /// Whether the driver compiles a kernel again for each size of group and of shared memory, so that few should be
  /// used.
  bool compiles_each_size() const { return runs_on(target::vulkan) || runs_on(target::webgpu); }

  uint32_t shared_bytes_for(const device_tables<T>& tables) const {
    const uint32_t bytes = tables.slot_count * (is_on_processor() ? processor_lanes : 1) * sizeof(number<T>);
    if (!compiles_each_size()) return bytes;
    const uint32_t most = max_slots() * sizeof(number<T>);
    for (const uint32_t kibibytes : {18, 33, 36})
      if (bytes <= kibibytes << 10) return min_of(kibibytes << 10, most);
    return most;
  }

  uint32_t threads_for(const device_tables<T>& tables) const {
    if (is_on_processor()) return processor_lanes;
    constexpr uint32_t max_thread_points = 22;
    if (tier == tier::serial) return 1;
    uint32_t most = min_of(max_group_width(limits()), 256);
    if (compiles_each_size()) {
      const uint32_t wanted =
          tables.is_direct ? tables.tile.points * tables.tile.lines / max_thread_points : tables.useful_threads;
      return min_of(most, tier == tier::large ? std::bit_ceil(std::max(wanted, 128U)) : 128);
    }
    // If shared memory holds two groups, the registers must too.
    if (runs_on(target::cuda)) most = 2 * tables.slot_count > max_slots() ? 1024 : 512;
    const uint32_t each = divide_up(tables.useful_threads, divide_up(tables.useful_threads, most));
    return min_of(most, divide_up(each, 32) * 32);
  }

  static size_t in_distance(const pass<T>& work, const line_range& range) {
    return magnitude_of(range.step.in_offset + work.in.stride * range.step.in_position);
  }
  static size_t out_distance(const pass<T>& work, const line_range& range) {
    return magnitude_of(range.step.out_offset + work.out.stride * range.step.out_position);
  }

  /// Returns at least three ranges. A tile's lines differ in the first, and the host loops over any after the third.
  static std::vector<line_range> ranges_of(const lines_problem<T>& problem, const pass_part& part) {
    const pass<T> work{side_of(problem.in, problem, part.in_step), side_of(problem.out, problem, part.out_step)};
    std::vector<line_range> all = part.digits;
    for (size_t d = 0; d < job_rank; ++d)
      all.push_back({problem.extents[d],
                     {problem.in.strides[d], problem.out.strides[d], 0, 0, 0},
                     problem.in.index_strides[d],
                     problem.out.index_strides[d]});
    std::erase_if(all, [](const line_range& range) { return range.extent == 1; });
    // Subtracting 1 makes a stride of 0 the farthest.
    const size_t along = magnitude_of(work.in.stride) * work.in.step;
    const bool reads_columns =
        std::ranges::any_of(all, [&](const line_range& range) { return in_distance(work, range) - 1 < along; });
    std::ranges::sort(all, {}, [&](const line_range& range) {
      return std::pair(reads_columns ? in_distance(work, range) - 1 : 0, out_distance(work, range));
    });
    std::vector<line_range> merged;
    for (const line_range& range : all) {
      if (!merged.empty() && merged.back().continues_in(range))
        merged.back().extent *= range.extent;
      else
        merged.push_back(range);
    }
    if (merged.size() > 3) std::ranges::sort(merged.begin() + 1, merged.end(), std::greater(), &line_range::extent);
    merged.resize(std::max<size_t>(merged.size(), 3));
    return merged;
  }

  tile_shape shape_of(const lines_problem<T>& problem, const pass_part& part, const pass<T>& work,
                      const line_range& first) const {
    const bool is_folded = problem.real_length != 0, folds_input = is_folded && problem.in.count > part.length;
    if (is_on_processor())
      return {.length = part.length, .max_slots = max_slots(), .is_for_vectors = true, .folds_input = is_folded};
    const bool reads_columns =
        first.extent > 1 && in_distance(work, first) < magnitude_of(work.in.stride) * part.in_step;
    const bool writes_columns =
        first.extent > 1 && out_distance(work, first) < magnitude_of(work.out.stride) * part.out_step;
    const size_t line_bytes =
        (points_in_tile(part.length) + (part.length < 16 && is_folded ? 1 : 0)) * sizeof(number<T>);
    size_t lines = min_of(runs_on(target::vulkan) ? 2 * tile_bytes : tile_bytes, column_tile_bytes()) / line_bytes;
    if (reads_columns || writes_columns) {
      const auto side_by_side = [&](size_t tile, size_t width) {
        return min_of(tile / line_bytes, width / sizeof(number<T>));
      };
      lines = std::bit_floor(std::max(
          {lines, side_by_side(column_tile_bytes(), column_bytes), side_by_side(usable_bytes(), min_column_bytes)}));
    }
    lines = std::clamp<size_t>(lines, 1, std::bit_ceil(first.extent));
    const auto is_near = [&](const side<T>& end, size_t line_distance) {
      return std::max(line_distance, magnitude_of(end.stride)) < INT32_MAX &&
             line_distance * lines + magnitude_of(end.stride) * end.step * (part.length + 1) < size_t{2} * INT32_MAX;
    };
    return {.length = part.length,
            .lines = static_cast<uint32_t>(lines),
            .max_slots = max_slots(),
            .reads_columns = reads_columns,
            .writes_columns = writes_columns,
            .may_be_direct = !is_emulated<T>(q.device()) && work.in.is_plain && work.out.is_plain &&
                             is_near(work.in, in_distance(work, first)) && is_near(work.out, out_distance(work, first)),
            .folds_input = folds_input,
            .folds_output = is_folded && !folds_input};
  }

  /// Launches as many grids as the ranges need, from the last range inwards.
  void cover(std::span<const line_range> ranges, submission next) const {
    if (ranges.empty()) {
      if (next.tables != nullptr && next.tables->is_direct)
        return q.launch<directly<T>>(next.groups, direct_pass_of(next.work, *next.tables, next.groups, *this));
      if (next.in.is_active || next.out.is_active)
        return with_functions_.launch(with_functions_.functions, q, next.groups, next.work, next.in, next.out);
      return launch_kernel(q, next.groups, next.work, no_function(), no_function());
    }
    constexpr uint32_t extent::* axes[] = {&extent::x, &extent::y, &extent::z};
    const size_t d = ranges.size() - 1, per_group = d == 0 ? next.work.tile.lines : 1;
    const line_range& range = ranges[d];
    // Some devices count the threads along an axis in 32 bits.
    const size_t most = d > 2 ? 1 : per_group * std::min({limits().max_groups[d], max_groups, 1U << 20});
    for (size_t first = 0; first < range.extent; first += most) {
      const size_t count = min_of(range.extent - first, most);
      if (d == 0) next.work.line_count = count;
      if (d <= 2) next.groups.groups.*axes[d] = divide_up(count, per_group);
      cover(ranges.first(d), next);
      line_dimension& origin = next.work.origin;
      origin.in_offset += range.step.in_offset * static_cast<ptrdiff_t>(count);
      origin.out_offset += range.step.out_offset * static_cast<ptrdiff_t>(count);
      origin.in_position += range.step.in_position * count;
      origin.out_position += range.step.out_position * count;
      origin.column += range.step.column * count;
      next.in.origin += range.in_index * count;
      next.out.origin += range.out_index * count;
    }
  }

  function_launcher<T> with_functions_;
};

}  // namespace weft::detail::algorithms::fft
