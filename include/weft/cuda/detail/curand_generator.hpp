// A generator of cuRAND's host API. A pseudo-random one deals its results in turn from many subsequences, in the order
// that cuRAND documents.
#pragma once
#pragma GCC system_header

#include "../curand_kernel.h"
#include "on_queue.hpp"

#include <vector>

namespace weft::detail::cuda {

// A distribution makes one result of a Sobol' point, and `together` results of a pseudo-random state.

template <class T> struct raw_bits {
  static constexpr size_t together = 1;
  T of_point(auto point) const { return point; }
  void draw(auto& state, T* to) const { *to = curand(&state); }
};

template <class T> struct uniform_numbers {
  static constexpr size_t together = 1;
  T of_point(auto point) const { return uniform_of_point<T>(point); }
  void draw(auto& state, float* to) const { *to = curand_uniform(&state); }
  void draw(auto& state, double* to) const { *to = curand_uniform_double(&state); }
};

template <class T, bool IsLogarithm> struct normal_numbers {
  static constexpr size_t together = 2;
  T of_point(auto point) const { return scaled(normal_of_point<T>(point)); }
  void draw(auto& state, float* to) const { store(curand_normal2(&state), to); }
  void draw(auto& state, double* to) const { store(curand_normal2_double(&state), to); }

  void store(auto pair, T* to) const { to[0] = scaled(pair.x), to[1] = scaled(pair.y); }
  T scaled(T x) const { return IsLogarithm ? std::exp(mean + deviation * x) : mean + deviation * x; }
  T mean, deviation;
};

struct generator {
  bool is_quasi() const { return kind >= CURAND_RNG_QUASI_DEFAULT; }
  bool has_64_bits() const { return kind >= CURAND_RNG_QUASI_SOBOL64; }
  /// Makes the next call start afresh from the seed and the offset.
  curandStatus_t restart() { return is_started = false, CURAND_STATUS_SUCCESS; }

  template <class T, class Distribution> curandStatus_t generate(T* to, size_t count, Distribution numbers) {
    if (std::is_integral_v<T> && has_64_bits() != (sizeof(T) == 8)) return CURAND_STATUS_TYPE_ERROR;
    const size_t unit = is_quasi() ? dimensions : kind == CURAND_RNG_PSEUDO_PHILOX4_32_10 ? 1 : numbers.together;
    if (count % unit != 0) return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
    const auto work = [&](const queue* q) {
      if (!is_started) position = offset;
      if (is_quasi()) {
        has_64_bits() ? sobol<unsigned long long>(q, to, count, numbers) : sobol<unsigned>(q, to, count, numbers);
      } else if (kind <= CURAND_RNG_PSEUDO_XORWOW) {
        deal<curandStateXORWOW>(q, 4096, to, count, numbers);
      } else if (kind == CURAND_RNG_PSEUDO_MRG32K3A) {
        deal<curandStateMRG32k3a>(q, ordering == CURAND_ORDERING_PSEUDO_LEGACY ? 4096 : 81920, to, count, numbers);
      } else {
        philox(q, to, count, numbers);
      }
      is_started = true;
    };
    if (is_on_host) return work(nullptr), CURAND_STATUS_SUCCESS;
    const std::optional<errc> problem = try_on_stream(stream, [&](const queue& q) { work(&q); });
    return !problem                         ? CURAND_STATUS_SUCCESS
           : problem == errc::out_of_memory ? CURAND_STATUS_ALLOCATION_FAILED
                                            : CURAND_STATUS_LAUNCH_FAILURE;
  }

  curandRngType_t kind;
  bool is_on_host, is_started = false;
  curandOrdering_t ordering = CURAND_ORDERING_PSEUDO_DEFAULT;
  unsigned long long seed = 0, offset = 0, position = 0;
  size_t dimensions = 1;
  /// Philox's position counts results of one size, after the words that results of the other size have used.
  unsigned long long words_of_result = 0, used_words = 0;
  cudaStream_t stream = nullptr;
  /// The subsequences' states, or the direction vectors.
  std::vector<unsigned long long> on_host;
  buffer<unsigned long long> on_device;

 private:
  // A null queue stands for the host.
  template <class Body> static void each(const queue* q, size_t count, const Body& body) {
    if (q != nullptr) return q->for_each(count, body);
    for (size_t i = 0; i < count; ++i) body(i);
  }
  template <class T> T* memory(const queue* q, size_t count) {
    const size_t words = count * sizeof(T) / 8;
    if (q == nullptr) return on_host.resize(words), reinterpret_cast<T*>(on_host.data());
    if (on_device.size() != words) on_device = buffer<unsigned long long>(*q, words);
    return reinterpret_cast<T*>(on_device.data());
  }

  template <class State> State* seeded(const queue* q, size_t lanes) {
    State* const states = memory<State>(q, lanes);
    if (!is_started)
      each(q, lanes, [=, seed = seed, offset = offset](size_t lane) {
        State state;
        curand_init(seed, lane, offset / lanes + (lane < offset % lanes), &state);
        states[lane] = state;
      });
    return states;
  }

  template <class State, class T, class Distribution>
  void deal(const queue* q, size_t lanes, T* to, size_t count, Distribution numbers) {
    State* const states = seeded<State>(q, lanes);
    const size_t turns = count / numbers.together, first = position % lanes;
    each(q, (std::min)(turns, lanes), [=](size_t turn) {
      State &kept = states[(first + turn) % lanes], state = kept;
      for (; turn < turns; turn += lanes) numbers.draw(state, to + turn * numbers.together);
      kept = state;
    });
    position += turns;
  }

  /// Each of 65536 subsequences in turn gives four results. Philox can start anywhere, so it keeps no states.
  template <class T, class Distribution> void philox(const queue* q, T* to, size_t count, Distribution numbers) {
    constexpr size_t lanes = 65536, words = sizeof(T) / 4, together = Distribution::together;
    if (!is_started) used_words = 0;
    if (is_started && words != words_of_result)
      used_words += (std::exchange(position, 0) / (4 * lanes) + 1) * 4 * words_of_result;
    words_of_result = words;
    // The Mersenne Twisters need tables, so Philox stands in for them, with other keys.
    const unsigned long long key = kind == CURAND_RNG_PSEUDO_PHILOX4_32_10 ? seed : seed ^ mixed(kind);
    const size_t skipped = position % together;
    each(q, (skipped + count + together - 1) / together,
         [=, first = position - skipped, used = used_words](size_t draw) {
           const unsigned long long result = first + draw * together, turn = result / 4;
           curandStatePhilox4_32_10 state;
           curand_init(key, turn % lanes, used + (turn / lanes * 4 + result % 4) * words, &state);
           T drawn[together];
           numbers.draw(state, drawn);
           for (size_t i = 0; i < together; ++i)
             if (const size_t at = draw * together + i - skipped; at < count) to[at] = drawn[i];
         });
    position += count;
  }

  /// All results of one dimension come before those of the next.
  template <class Word, class T, class Distribution>
  void sobol(const queue* q, T* to, size_t count, Distribution numbers) {
    constexpr size_t bits = 8 * sizeof(Word);
    Word* const directions = memory<Word>(q, dimensions * bits);
    if (!is_started) {
      std::vector<Word> computed(q == nullptr ? 0 : dimensions * bits);
      compute_direction_vectors(q == nullptr ? directions : computed.data(), dimensions);
      if (q != nullptr) q->copy(computed, std::span(directions, computed.size())), q->wait();
    }
    const size_t points = count / dimensions;
    const bool is_scrambled = kind == CURAND_RNG_QUASI_SCRAMBLED_SOBOL32 || kind == CURAND_RNG_QUASI_SCRAMBLED_SOBOL64;
    each(q, count, [=, first = position](size_t i) {
      const size_t dimension = i / points;
      const Word scramble = is_scrambled ? scramble_constant<Word>(dimension) : 0;
      to[i] = numbers.of_point(scramble ^ sobol_point<Word>(directions + dimension * bits, first + i % points));
    });
    position += points;
  }
};

}  // namespace weft::detail::cuda
