// Matrices that the 32 lanes of a warp hold and multiply together.
//
// Without the card's instructions, the lanes form eight teams of four. Team t has the rows t, t + 8 and so on of the
// left operand and of the sum, and those columns of the right operand. Each member has a quarter of the operands'
// depth, and two of every eight columns of the sum. A product then takes four rounds of shuffles, one for each quarter.
#pragma once
#pragma GCC system_header

#include "cuda_bf16.h"

#ifdef __WEFT_CUDA__

#include "detail/warps.hpp"
#include "detail/wmma_instructions.hpp"

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
namespace precision {
struct tf32;
}
enum layout_t { mem_row_major, mem_col_major };

/// Rounds to ten bits of fraction, with ties away from zero.
inline float __float_to_tf32(float x) { return x != x ? x : __uint_as_float((__float_as_uint(x) + 0x1000) & ~0x1fffU); }

template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment {
 private:
  template <class... Types> static constexpr bool holds = (std::is_same_v<T, Types> || ...);
  static constexpr bool is_sum = std::is_same_v<Use, accumulator>, is_left = std::is_same_v<Use, matrix_a>;
  static constexpr bool is_deep = K == 16 && M * N == 256 && M >= 8 && N >= 8;
  static_assert(is_deep
                    ? (is_sum ? holds<__half, float, int> : holds<__half, __nv_bfloat16, signed char, unsigned char>)
                : M == 16 && N == 16 && K == 8 ? (is_sum ? holds<float> : holds<precision::tf32>)
                                               : M == 8 && N == 8 && K == 4 && holds<double>,
                "weft: wmma has no fragment of this shape and type");
  static_assert(is_sum == std::is_void_v<Layout>, "weft: an operand's fragment has a layout, and an accumulator none");

 public:
  using element_type = T;
  using storage_element_type = std::conditional_t<holds<precision::tf32>, float, T>;

  using weft_word = std::conditional_t<holds<double>, unsigned long long, unsigned>;
  static constexpr int weft_m = M, weft_n = N, weft_k = K;
  static constexpr int weft_distinct = (is_sum ? M * N : is_left ? M * K : K * N) / 32;
  static constexpr bool weft_is_half = holds<__half>, weft_by_rows = std::is_same_v<Layout, row_major>;
  static constexpr const char* weft_letter = is_sum ? "c" : is_left ? "a" : "b";
  static constexpr const char* weft_type = holds<__half>            ? ".f16"
                                           : holds<__nv_bfloat16>   ? ".bf16"
                                           : holds<precision::tf32> ? ".tf32"
                                           : holds<float>           ? ".f32"
                                           : holds<double>          ? ".f64"
                                           : holds<int>             ? ".s32"
                                           : holds<signed char>     ? ".s8"
                                                                    : ".u8";

  /// An operand of halves repeats its elements, as the card's instructions do.
  static constexpr int num_elements = holds<__half> && !is_sum ? 16 : weft_distinct;
  static constexpr int num_storage_elements = num_elements;

  static bool weft_is_native() {
    return !is_deep || holds<__nv_bfloat16> ? weft::on(weft::target::cuda, 800)
           : holds<__half, float>           ? weft::on(weft::target::cuda, 700)
                                            : weft::on(weft::target::cuda, 750);
  }

  /// Returns where `x[index]` is in memory, for the layout without the card's instructions.
  static size_t weft_offset(int index, bool by_rows, size_t stride) {
    const unsigned lane = weft::detail::cuda::thread_rank() % 32, team = lane / 4, member = lane % 4;
    const unsigned line = index % weft_distinct / (K / 4) * 8 + team, depth = member * (K / 4) + index % (K / 4);
    const unsigned row = is_sum ? index / 2 % (M / 8) * 8 + team : is_left ? line : depth;
    const unsigned column = is_sum ? index / 2 / (M / 8) * 8 + member * 2 + index % 2 : is_left ? depth : line;
    return by_rows ? row * stride + column : column * stride + row;
  }

  alignas(weft_word) storage_element_type x[num_elements];
};

}  // namespace nvcuda::wmma

namespace weft::detail::cuda::wmma {

template <bool ByRows, class F>
void load_fragment(F& to, const typename F::storage_element_type* from, unsigned stride) {
  if (F::weft_is_native()) return load<ByRows>(to, from, stride);
  // Programs count on a warp's lanes to load and store a fragment in step.
  __syncwarp();
#pragma unroll
  for (int i = 0; i < F::num_elements; ++i) to.x[i] = from[F::weft_offset(i, ByRows, stride)];
  __syncwarp();
}

/// The distinct elements that one lane has of an operand.
template <class F> struct share {
  share(const F& fragment, unsigned from_lane) {
    __builtin_memcpy((void*)items, fragment.x, sizeof items);
    *this = shuffle<shuffle_mode::index>(~0U, *this, from_lane, 32);
  }
  auto operator[](int index) const {
    using T = typename F::element_type;
    if constexpr (std::is_same_v<T, nvcuda::wmma::precision::tf32>) {
      return __uint_as_float(__float_as_uint(items[index]) & ~0x1fffU);
    } else {
      return std::conditional_t<sizeof(T) == 1, int, std::conditional_t<sizeof(T) == 2, float, T>>(items[index]);
    }
  }

  typename F::storage_element_type items[F::weft_distinct];
};

template <class D, class A, class B, class C>
void multiply_by_shuffles(D& d, const A& a, const B& b, const C& c, bool saturates) {
  using Sum = decltype(share<A>(a, 0)[0]);
  constexpr int quarter = D::weft_k / 4, rows = D::weft_m / 8;
  const unsigned own = thread_rank() % 32;
  Sum sums[D::num_elements] = {};
#pragma nounroll
  for (unsigned member = 0; member < 4; ++member) {
    const share<A> left(a, own / 4 * 4 + member);
    const share<B> even(b, own % 4 * 8 + member), odd(b, own % 4 * 8 + 4 + member);
#pragma unroll
    for (int i = 0; i < D::num_elements; ++i)
#pragma unroll
      for (int k = 0; k < quarter; ++k)
        sums[i] += left[i / 2 % rows * quarter + k] * (i % 2 == 0 ? even : odd)[i / 2 / rows * quarter + k];
  }
#pragma unroll
  for (int i = 0; i < D::num_elements; ++i) {
    if constexpr (std::is_integral_v<Sum>) {
      if (__builtin_add_overflow(c.x[i], sums[i], &d.x[i]) && saturates) d.x[i] = sums[i] < 0 ? INT_MIN : INT_MAX;
    } else {
      d.x[i] = Sum(c.x[i]) + sums[i];
    }
  }
}

}  // namespace weft::detail::cuda::wmma

namespace nvcuda::wmma {

template <class F> void fill_fragment(F& fragment, const typename F::storage_element_type& value) {
#pragma unroll
  for (auto& element : fragment.x) element = value;
}

template <class F> void load_matrix_sync(F& operand, const typename F::storage_element_type* from, unsigned stride) {
  static_assert(*F::weft_letter != 'c', "weft: loading an accumulator needs the matrix's layout");
  weft::detail::cuda::wmma::load_fragment<F::weft_by_rows>(operand, from, stride);
}

template <int M, int N, int K, class T>
void load_matrix_sync(fragment<accumulator, M, N, K, T>& sum, const T* from, unsigned stride, layout_t layout) {
  using weft::detail::cuda::wmma::load_fragment;
  layout == mem_row_major ? load_fragment<true>(sum, from, stride) : load_fragment<false>(sum, from, stride);
}

template <int M, int N, int K, class T>
void store_matrix_sync(T* to, const fragment<accumulator, M, N, K, T>& sum, unsigned stride, layout_t layout) {
  using weft::detail::cuda::wmma::store;
  if (sum.weft_is_native())
    return layout == mem_row_major ? store<true>(to, sum, stride) : store<false>(to, sum, stride);
  __syncwarp();
#pragma unroll
  for (int i = 0; i < sum.num_elements; ++i) to[sum.weft_offset(i, layout == mem_row_major, stride)] = sum.x[i];
  __syncwarp();
}

/// Computes `d = a * b + c`. If it saturates, an overflow gives the largest number of its sign, and NaN gives 0.
template <int M, int N, int K, class D, class T, class Left, class Right, class C>
void mma_sync(fragment<accumulator, M, N, K, D>& d, const fragment<matrix_a, M, N, K, T, Left>& a,
              const fragment<matrix_b, M, N, K, T, Right>& b, const fragment<accumulator, M, N, K, C>& c,
              bool saturates = false) {
  namespace own = weft::detail::cuda::wmma;
  constexpr bool is_integer = std::is_integral_v<T>;
  static_assert(std::is_integral_v<D> == is_integer && std::is_integral_v<C> == is_integer &&
                    (std::is_same_v<T, __half> || (sizeof(D) > 2 && sizeof(C) > 2)),
                "weft: wmma cannot add products of this type to such an accumulator");
  if (a.weft_is_native()) {
    is_integer&& saturates ? own::multiply<is_integer>(d, a, b, c) : own::multiply<false>(d, a, b, c);
  } else if (d.weft_is_native()) {
    // The accumulator is in the card's own layout, which is not documented.
    weft::detail::builtin::unavailable("on cuda, wmma multiplies bfloat16 only from sm_80 on");
  } else {
    own::multiply_by_shuffles(d, a, b, c, saturates);
  }
  if constexpr (!is_integer) {
    if (!saturates) return;
    using Wide = std::conditional_t<sizeof(D) == 8, double, float>;
    constexpr Wide largest = sizeof(D) == 2 ? 65504 : sizeof(D) == 4 ? __FLT_MAX__ : __DBL_MAX__;
#pragma unroll
    for (D& element : d.x)
      if (const Wide x = element; !std::isfinite(x)) element = x != x ? 0 : x < 0 ? -largest : largest;
  }
}

}  // namespace nvcuda::wmma

#endif
