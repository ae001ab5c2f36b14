// The SIMD paths of Eigen and GLM, with whichever instruction set the file is compiled for.
#define GLM_FORCE_INTRINSICS
#define GLM_FORCE_DEFAULT_ALIGNED_GENTYPES
#include <eigen3/Eigen/Dense>
#include <glm/ext.hpp>
#include <glm/glm.hpp>

#include <weft/weft.hpp>

#include <array>
#include <complex>
#include <cstdio>

#if !defined(EIGEN_VECTORIZE) || GLM_CONFIG_SIMD != GLM_ENABLE
#error "This would test the libraries' scalar code"
#endif

using Results = std::array<float, 8>;

template <class Scalar, int Size> Eigen::Array<Scalar, Size, 1> ramp(float seed) {
  Eigen::Array<Scalar, Size, 1> values;
  for (int i = 0; i < Size; ++i) values[i] = static_cast<Scalar>(std::fabs(seed - 1.37F * i) + 0.25F);
  return values;
}

Results floats(float seed) {
  const Eigen::Array<float, 16, 1> x = ramp<float, 16>(seed);
  return {x.max(1.5F).min(9.F).sum(),
          x.maxCoeff() - x.minCoeff(),
          (-x).exp().sum(),
          x.log().sum(),
          x.sqrt().sum() + x.rsqrt().sum(),
          (x.floor() + x.round() + x.rint()).sum(),
          x.sin().sum() + 20,
          (x.cast<int>() * 3).abs().cast<float>().sum()};
}

Results other_scalars(float seed) {
  const Eigen::Array<double, 8, 1> y = ramp<double, 8>(seed);
  const Eigen::Array<float, 16, 1> x = ramp<float, 16>(seed);
  const Eigen::Map<const Eigen::Array<std::complex<float>, 8, 1>> z(
      reinterpret_cast<const std::complex<float>*>(x.data()));
  const Eigen::Array<Eigen::half, 16, 1> halves = x.cast<Eigen::half>();
  const Eigen::Array<Eigen::bfloat16, 16, 1> brains = x.cast<Eigen::bfloat16>();
  return {static_cast<float>((-y).exp().sum()),
          static_cast<float>(y.sqrt().max(2.0).prod()),
          (z * z.reverse()).sum().imag(),
          (z / z.reverse().conjugate()).sum().real(),
          (halves * halves).eval().cast<float>().sum(),
          (brains + brains).eval().cast<float>().sum(),
          static_cast<float>(x.cast<int>().eval().maxCoeff()),
          static_cast<float>(y.ceil().sum())};
}

Results matrices(float seed) {
  const Eigen::Matrix4f a = ramp<float, 16>(seed).reshaped(4, 4).matrix() + 60 * Eigen::Matrix4f::Identity();
  const Eigen::Matrix4d b = a.cast<double>();
  const Eigen::Quaternionf turn = Eigen::Quaternionf(a.col(1)).normalized();
  Eigen::Matrix4f turned = a;
  turned.transposeInPlace();
  return {100 * a.inverse().trace(),
          static_cast<float>(100 * b.inverse().trace()),
          (a * turned)(1, 2),
          (turn * turn).y(),
          a.col(0).cross3(a.col(1)).x(),
          a.row(2).norm(),
          100 * a.partialPivLu().solve(a.col(3).reverse())[0],
          a.determinant()};
}

Results with_glm(float seed) {
  const glm::vec4 a(seed, 1.5F, -2.25F, 3), b(2, -seed, 0.5F, 1);
  const glm::mat4 model = glm::rotate(glm::translate(glm::mat4(1), glm::vec3(a)), seed, glm::vec3(b));
  const glm::ivec4 whole(a);
  return {glm::dot(a, b),
          glm::normalize(a).x,
          glm::length(glm::floor(a) + glm::round(b) + glm::fract(a)),
          glm::clamp(a, b, glm::abs(b) + 1.F).x,
          (glm::inverse(model) * b).y + 50,
          glm::determinant(glm::transpose(model)),
          glm::smoothstep(glm::vec4(-4), glm::vec4(40), a).x,
          static_cast<float>((glm::abs(whole) + whole * 2).x + (a == b))};
}

template <Results (*Compute)(float)> int count_wrong(const weft::queue& q, const char* name) {
  weft::buffer<Results> out(q, 64);
  q.for_each(out.size(), [out = out.data()](std::size_t i) { out[i] = Compute(0.25F * i); });
  const std::vector<Results> got = q.read(out);
  int wrong = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const Results wanted = Compute(0.25F * i);
    for (std::size_t k = 0; k < wanted.size(); ++k) {
      // GLM's normalize uses x86's estimate without refining it.
      if (std::fabs(got[i][k] - wanted[k]) <= 1e-3F * (1 + std::fabs(wanted[k]))) continue;
      if (++wrong <= 8) std::printf("%s %zu, result %zu: %g instead of %g\n", name, i, k, got[i][k], wanted[k]);
    }
  }
  return wrong;
}

int main() {
  const weft::queue q;
  const int wrong = count_wrong<floats>(q, "floats") + count_wrong<other_scalars>(q, "other scalars") +
                    count_wrong<matrices>(q, "matrices") + count_wrong<with_glm>(q, "GLM");
  return wrong == 0 ? 0 : 1;
}
