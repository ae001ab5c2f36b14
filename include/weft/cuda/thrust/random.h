// Thrust's random numbers. Unlike the standard library's, each result takes one number from the engine, and an engine
// skips ahead quickly.
#pragma once
#pragma GCC system_header

#include "../detail/randomness.hpp"

#include <cstdint>
#include <limits>

namespace thrust {
inline namespace random {

template <class Word, Word A, Word C, Word Modulus> class linear_congruential_engine {
  static_assert(sizeof(Word) <= 4 || Modulus <= 1ULL << 32, "weft: this engine's modulus is at most 2^32, or 0");
  static Word reduced(std::uint64_t x) { return Modulus == 0 ? x : x % Modulus; }

 public:
  using result_type = Word;
  static constexpr Word multiplier = A, increment = C, modulus = Modulus, min = C == 0, max = Modulus - 1,
                        default_seed = 1;

  explicit linear_congruential_engine(Word first = default_seed) { seed(first); }
  void seed(Word first = default_seed) { state_ = reduced(C) == 0 && reduced(first) == 0 ? 1 : reduced(first); }
  Word operator()() { return state_ = reduced(std::uint64_t{A} * state_ + C); }
  void discard(unsigned long long count) {
    for (std::uint64_t a = A, c = C; count != 0; count /= 2, c = reduced(a * c + c), a = reduced(a * a))
      if (count % 2 != 0) state_ = reduced(a * state_ + c);
  }
  friend bool operator==(linear_congruential_engine x, linear_congruential_engine y) { return x.state_ == y.state_; }

 private:
  Word state_;
};

using minstd_rand0 = linear_congruential_engine<std::uint32_t, 16807, 0, 2147483647>;
using minstd_rand = linear_congruential_engine<std::uint32_t, 48271, 0, 2147483647>;
using default_random_engine = minstd_rand;

template <class T = double> class uniform_real_distribution {
 public:
  using result_type = T;
  explicit uniform_real_distribution(T least = 0, T limit = 1) : least_(least), limit_(limit) {}
  T a() const { return least_; }
  T b() const { return limit_; }
  void reset() {}
  template <class Engine> T operator()(Engine& engine) const {
    return T(engine() - Engine::min) / (1 + T(Engine::max - Engine::min)) * (limit_ - least_) + least_;
  }

 private:
  T least_, limit_;
};

template <class T = int> class uniform_int_distribution {
 public:
  using result_type = T;
  explicit uniform_int_distribution(T least = 0, T most = (std::numeric_limits<T>::max)())
      : least_(least), most_(most) {}
  T a() const { return least_; }
  T b() const { return most_; }
  void reset() {}
  template <class Engine> T operator()(Engine& engine) const {
    return T(uniform_real_distribution<double>(least_, most_ + 1.0)(engine));
  }

 private:
  T least_, most_;
};

template <class T = double> class normal_distribution {
 public:
  using result_type = T;
  explicit normal_distribution(T mean = 0, T deviation = 1) : mean_(mean), deviation_(deviation) {}
  T mean() const { return mean_; }
  T stddev() const { return deviation_; }
  void reset() {}
  template <class Engine> T operator()(Engine& engine) const {
    constexpr auto range = Engine::max - Engine::min;
    const auto drawn = engine() - Engine::min;
    const bool is_upper = drawn > range / 2;
    const T distance = weft::detail::cuda::normal_with_tail((T(is_upper ? range - drawn : drawn) + T(0.5)) / T(range));
    return mean_ + deviation_ * (is_upper ? distance : -distance);
  }

 private:
  T mean_, deviation_;
};

}  // namespace random
}  // namespace thrust
