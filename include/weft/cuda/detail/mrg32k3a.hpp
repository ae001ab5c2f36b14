// L'Ecuyer's generator MRG32k3a, which combines two linear recurrences of three terms.
#pragma once
#pragma GCC system_header

namespace weft::detail::cuda {

/// The recurrence x[n] = A x[n-1] + B x[n-2] - C x[n-3], modulo `Modulus`. A state has its oldest term first.
template <unsigned Modulus, unsigned long long A, unsigned long long B, unsigned long long C> struct recurrence {
  using wide = unsigned long long;
  static constexpr unsigned modulus = Modulus;

  static unsigned step(unsigned (&x)[3]) {
    const unsigned next = (A * x[2] + B * x[1] + C * (Modulus - x[0])) % Modulus;
    return x[0] = x[1], x[1] = x[2], x[2] = next;
  }

  /// Takes `count` times 2^`Doublings` steps.
  template <int Doublings> static void skip(unsigned (&x)[3], wide count) {
    constexpr matrix stride = matrix{{{0, 1, 0}, {0, 0, 1}, {Modulus - C, B, A}}}.squared(Doublings);
    for (matrix jump = stride; count != 0; count /= 2, jump = jump.squared(1))
      if (count % 2 != 0) jump.apply(x[0], x[1], x[2]);
  }

 private:
  struct matrix {
    constexpr void apply(unsigned& x, unsigned& y, unsigned& z) const {
      const auto row = [this, a = wide(x), b = wide(y), c = wide(z)](int i) {
        return (at[i][0] * a % Modulus + at[i][1] * b % Modulus + at[i][2] * c) % Modulus;
      };
      x = row(0), y = row(1), z = row(2);
    }
    constexpr matrix squared(int times) const {
      matrix power = *this;
      for (; times != 0; --times) {
        const matrix before = power;
        for (int i = 0; i < 3; ++i) before.apply(power.at[0][i], power.at[1][i], power.at[2][i]);
      }
      return power;
    }
    unsigned at[3][3];
  };
};

using first_recurrence = recurrence<4294967087, 0, 1403580, 810728>;
using second_recurrence = recurrence<4294944443, 527612, 0, 1370589>;

}  // namespace weft::detail::cuda
