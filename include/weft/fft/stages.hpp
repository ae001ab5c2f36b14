// What the two kernels for GPUs share. Products of twiddle factors cost less there than reading each from a table.
#pragma once

#include <weft/fft/butterflies.hpp>
#include <weft/fft/pass.hpp>

namespace weft::detail::algorithms::fft {

/// A butterfly's twiddle factors are the powers of `root`. Having the fourth as well keeps their products accurate.
template <class T> struct alignas(16) twiddle_pair {
  static twiddle_pair of(const number<T>* table, butterfly_place place) {
    const vec<T, 4> parts = load_together<4>(&table[2 * place.twiddles()].re);
    return {{parts[0], parts[1]}, {parts[2], parts[3]}};
  }

  number<T> root, fourth_power;
};

/// Multiplies each `x[i]` by power `i` of the root, and by `common` if there is one.
template <uint32_t Radix, class T, class... Common>
void apply_twiddles(number<T> (&x)[Radix], const twiddle_pair<T>& pair, Common... common) {
  number<T> fourth[(Radix + 3) / 4];
  if constexpr (sizeof...(common) != 0) fourth[0] = (common, ...);
  const number<T> square = pair.root * pair.root, low[] = {{}, pair.root, square, square * pair.root};
  unrolled<Radix>([&](auto i) {
    constexpr uint32_t high = i / 4;
    if constexpr (sizeof...(common) == 0 && high == 0) {
      if (i != 0) x[i] = x[i] * low[i];
    } else if constexpr (i % 4 != 0) {
      x[i] = x[i] * (fourth[high] * low[i % 4]);
    } else {
      if constexpr (high != 0)
        fourth[high] = sizeof...(common) == 0 && high == 1 ? pair.fourth_power : fourth[high - 1] * pair.fourth_power;
      x[i] = x[i] * fourth[high];
    }
  });
}

/// Runs a stage of a decimation in frequency, in place in shared memory. No register lives across a barrier, and a
/// group may have any size.
template <uint32_t Radix, class T>
void run_shared_stage(const stage& round, const butterfly_place* places, const number<T>* twiddles, uint32_t lines) {
#pragma nounroll
  for (uint32_t index = local_id().x; index < round.butterfly_count; index += group_size().x) {
    const butterfly_place place = butterfly_place::load(places[round.first_butterfly + index]);
    if (place.line() >= lines) continue;
    number<T> x[Radix], *const slots = dynamic_shared<number<T>>().data() + place.slot();

    const twiddle_pair<T> pair = twiddles != nullptr ? twiddle_pair<T>::of(twiddles, place) : twiddle_pair<T>{};
    unrolled<Radix>([&](auto i) { x[i] = number<T>::load(slots[i * round.stride()]); });
    butterfly(x);
    if (twiddles != nullptr) apply_twiddles(x, pair);
    unrolled<Radix>([&](auto i) { x[i].store(slots[i * round.stride()]); });
  }
}

/// Does the same by plain sums in loops. Where each operation is software, a driver takes minutes over the butterflies.
template <class T>
void run_looped_stage(const stage& round, const butterfly_place* places, const number<T>* twiddles, uint32_t lines) {
  const uint32_t radix = round.radix();
  for (uint32_t index = local_id().x; index < round.butterfly_count; index += group_size().x) {
    const butterfly_place place = places[round.first_butterfly + index];
    if (place.line() >= lines) continue;
    number<T> x[largest_prime_radix], *const slots = dynamic_shared<number<T>>().data() + place.slot();
    for (uint32_t j = 0; j < radix; ++j) x[j] = slots[j * round.stride()];
#pragma nounroll
    for (uint32_t k = 0; k < radix; ++k) {
      number<T> sum = x[0];
#pragma nounroll
      for (uint32_t j = 1; j < radix; ++j) sum = sum + x[j] * twiddles[round.spacing + j * k % radix];
#pragma nounroll
      for (uint32_t left = k; left != 0; left -= left < 4 ? 1 : 4)
        sum = sum * twiddles[2 * place.twiddles() + (left < 4 ? 0 : 1)];
      slots[k * round.stride()] = sum;
    }
  }
}

/// Whether a device's arithmetic on `T` is software.
template <class T> bool is_emulated(const device& where) {
  const target kind = where.target();
  return sizeof(T) == 8 && !where.has(feature::fp64) &&
         (kind == target::vulkan || kind == target::opencl || kind == target::metal || kind == target::webgpu);
}

/// Keeps a kernel to 64 registers on cuda, so that a compute unit holds 1,024 threads.
template <class T, bool IsEmulated = false> void declare_thread_kernel() {
  if constexpr (IsEmulated)
    only_for<target::vulkan, target::opencl, target::metal, target::webgpu>();
  else if constexpr (sizeof(T) == 8)
    for_all_except<target::cpu, target::metal, target::webgpu>();
  else
    for_all_except<target::cpu>();
  if (on(target::cuda)) builtin::max_group_threads(group::max_size);
}

}  // namespace weft::detail::algorithms::fft
