// cuRAND's host API and its further generators. The numbers are those that cuRAND gives.
// RUN: weft++ -I%inputs --weft-targets=%one_cpu,cuda,vulkan %s -lcurand -o %t
// RUN: %t && env WEFT_DEVICE=vulkan %t
#include "cuda_checks.h"

#include <curand.h>
#include <curand_kernel.h>

#include <cmath>
#include <set>

struct Drawn {
  std::vector<unsigned> words;
  std::vector<float> normals;
};

Drawn draw(curandRngType_t kind, bool is_on_host) {
  curandGenerator_t generator;
  EXPECT(!(is_on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&generator, kind));
  const bool is_quasi = kind >= CURAND_RNG_QUASI_DEFAULT;
  EXPECT(!curandSetPseudoRandomGeneratorSeed(generator, 0x123456789) != is_quasi);
  EXPECT(!curandSetQuasiRandomGeneratorDimensions(generator, 2) == is_quasi);
  EXPECT(!curandSetGeneratorOffset(generator, 5));
  Drawn drawn{std::vector<unsigned>(9000), std::vector<float>(6)};
  const DeviceArray<unsigned> words(drawn.words);
  const DeviceArray<float> normals(drawn.normals);
  unsigned* const to = is_on_host ? drawn.words.data() : words;
  EXPECT(!curandGenerate(generator, to, 10) && !curandGenerate(generator, to + 10, 8990));
  EXPECT(!curandSetGeneratorOffset(generator, 1));
  EXPECT(!curandGenerateNormal(generator, is_on_host ? drawn.normals.data() : normals, 6, 1, 2));
  if (kind != CURAND_RNG_PSEUDO_PHILOX4_32_10)
    EXPECT(curandGenerateNormal(generator, nullptr, 5, 1, 2) == CURAND_STATUS_LENGTH_NOT_MULTIPLE);
  if (!is_on_host) drawn = {words.read(), normals.read()};
  EXPECT(!curandDestroyGenerator(generator));
  return drawn;
}

void check_generator(curandRngType_t kind, unsigned last_word, float last_normal) {
  for (const bool is_on_host : {true, false}) {
    const Drawn drawn = draw(kind, is_on_host);
    EXPECT(drawn.words.back() == last_word && std::abs(drawn.normals.back() - last_normal) < 1e-3F);
  }
}

constexpr int dimensions = 40, points = 64;

__global__ void sobol(curandDirectionVectors32_t* directions, int* cells) {
  curandStateSobol32 state;
  curand_init(directions[threadIdx.x], points - 3, &state);
  skipahead(3, &state);
  for (int i = 0; i < points; ++i) cells[threadIdx.x * points + i] = static_cast<int>(curand_uniform(&state) * points);
}

/// In every dimension, each aligned run of points has one in each cell.
void check_evenness() {
  curandDirectionVectors32_t* all;
  EXPECT(!curandGetDirectionVectors32(&all, CURAND_DIRECTION_VECTORS_32_JOEKUO6));
  const DeviceArray<unsigned> directions(std::vector<unsigned>(all[20000 - dimensions], all[20000]));
  const DeviceArray<int> cells(dimensions * points);
  sobol<<<1, dimensions>>>(reinterpret_cast<curandDirectionVectors32_t*>(directions.data()), cells);
  const std::vector<int> found = cells.read();
  for (auto first = found.begin(); first != found.end(); first += points)
    EXPECT(std::set<int>(first, first + points).size() == points);
}

int main() {
  check_generator(CURAND_RNG_PSEUDO_DEFAULT, 0x33e93cd4, 1.5706F);
  check_generator(CURAND_RNG_PSEUDO_PHILOX4_32_10, 0x6d9dbb1b, 2.0489F);
  check_generator(CURAND_RNG_PSEUDO_MRG32K3A, 0x252945a0, 1.1104F);
  check_generator(CURAND_RNG_QUASI_SOBOL32, 0x7af80000, 2.3490F);
  check_evenness();
}
