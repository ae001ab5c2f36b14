// cuRAND's host API. The calls that generate are templates, so that a file compiles only the kernels that it uses.
#pragma once
#pragma GCC system_header

#include "cuda_runtime.h"
#include "detail/curand_generator.hpp"

#define CURAND_H_
#define CURAND_VERSION 10400

struct curandGenerator_st : weft::detail::cuda::generator {};
using curandGenerator_t = curandGenerator_st*;

namespace weft::detail::cuda {

inline constexpr size_t max_sobol_dimensions = 20000;

inline curandStatus_t create(curandGenerator_t* made, curandRngType_t kind, bool is_on_host) {
  for (const int known : {100, 101, 121, 141, 142, 161, 200, 201, 202, 203, 204})
    if (kind == known) return *made = new curandGenerator_st{{kind, is_on_host}}, CURAND_STATUS_SUCCESS;
  return CURAND_STATUS_TYPE_ERROR;
}

template <class Word, size_t Bits> curandStatus_t get_directions(Word (**found)[Bits], bool is_known_set) {
  static const auto all = [] {
    const auto vectors = new Word[max_sobol_dimensions * Bits];
    compute_direction_vectors(vectors, max_sobol_dimensions);
    return reinterpret_cast<Word(*)[Bits]>(vectors);
  }();
  return is_known_set ? (*found = all, CURAND_STATUS_SUCCESS) : CURAND_STATUS_OUT_OF_RANGE;
}

template <class Word> curandStatus_t get_scramble_constants(Word** found) {
  static Word* const all = [] {
    const auto constants = new Word[max_sobol_dimensions];
    for (size_t i = 0; i < max_sobol_dimensions; ++i) constants[i] = scramble_constant<Word>(i);
    return constants;
  }();
  return *found = all, CURAND_STATUS_SUCCESS;
}

}  // namespace weft::detail::cuda

inline curandStatus_t curandCreateGenerator(curandGenerator_t* made, curandRngType_t kind) {
  return weft::detail::cuda::create(made, kind, false);
}
inline curandStatus_t curandCreateGeneratorHost(curandGenerator_t* made, curandRngType_t kind) {
  return weft::detail::cuda::create(made, kind, true);
}
inline curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  return generator == nullptr ? CURAND_STATUS_NOT_INITIALIZED : (delete generator, CURAND_STATUS_SUCCESS);
}
inline curandStatus_t curandGetVersion(int* version) { return *version = CURAND_VERSION, CURAND_STATUS_SUCCESS; }

inline curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  if (generator == nullptr) return CURAND_STATUS_NOT_INITIALIZED;
  return generator->stream = stream, CURAND_STATUS_SUCCESS;
}
inline curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator, unsigned long long seed) {
  if (generator == nullptr) return CURAND_STATUS_NOT_INITIALIZED;
  if (generator->is_quasi()) return CURAND_STATUS_TYPE_ERROR;
  return generator->seed = seed, generator->restart();
}
inline curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
  if (generator == nullptr) return CURAND_STATUS_NOT_INITIALIZED;
  return generator->offset = offset, generator->restart();
}
inline curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t ordering) {
  if (generator == nullptr) return CURAND_STATUS_NOT_INITIALIZED;
  if (generator->is_quasi() != (ordering == CURAND_ORDERING_QUASI_DEFAULT)) return CURAND_STATUS_OUT_OF_RANGE;
  return generator->ordering = ordering, generator->restart();
}
inline curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator, unsigned dimensions) {
  if (generator == nullptr) return CURAND_STATUS_NOT_INITIALIZED;
  if (!generator->is_quasi()) return CURAND_STATUS_TYPE_ERROR;
  if (dimensions == 0 || dimensions > weft::detail::cuda::max_sobol_dimensions) return CURAND_STATUS_OUT_OF_RANGE;
  return generator->dimensions = dimensions, generator->restart();
}
/// This only lets a program choose when the states are set up, which the first call that needs them does here.
inline curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
  return generator == nullptr ? CURAND_STATUS_NOT_INITIALIZED : CURAND_STATUS_SUCCESS;
}

#define WEFT_CURAND(name, E, distribution, ...)                                                      \
  template <class T = E>                                                                             \
  curandStatus_t name(curandGenerator_t generator, E* to, size_t count __VA_OPT__(, ) __VA_ARGS__) { \
    return generator == nullptr ? CURAND_STATUS_NOT_INITIALIZED                                      \
                                : generator->generate(to, count, weft::detail::cuda::distribution);  \
  }
#define WEFT_CURAND_NORMAL(is_logarithm) normal_numbers<T, is_logarithm>(mean, deviation)
WEFT_CURAND(curandGenerate, unsigned, raw_bits<T>())
WEFT_CURAND(curandGenerateLongLong, unsigned long long, raw_bits<T>())
WEFT_CURAND(curandGenerateUniform, float, uniform_numbers<T>())
WEFT_CURAND(curandGenerateUniformDouble, double, uniform_numbers<T>())
WEFT_CURAND(curandGenerateNormal, float, WEFT_CURAND_NORMAL(false), float mean, float deviation)
WEFT_CURAND(curandGenerateNormalDouble, double, WEFT_CURAND_NORMAL(false), double mean, double deviation)
WEFT_CURAND(curandGenerateLogNormal, float, WEFT_CURAND_NORMAL(true), float mean, float deviation)
WEFT_CURAND(curandGenerateLogNormalDouble, double, WEFT_CURAND_NORMAL(true), double mean, double deviation)
#undef WEFT_CURAND_NORMAL
#undef WEFT_CURAND

inline curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t** found, curandDirectionVectorSet_t set) {
  return weft::detail::cuda::get_directions(found, set <= CURAND_SCRAMBLED_DIRECTION_VECTORS_32_JOEKUO6);
}
inline curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t** found, curandDirectionVectorSet_t set) {
  return weft::detail::cuda::get_directions(found, set >= CURAND_DIRECTION_VECTORS_64_JOEKUO6);
}
inline curandStatus_t curandGetScrambleConstants32(unsigned** found) {
  return weft::detail::cuda::get_scramble_constants(found);
}
inline curandStatus_t curandGetScrambleConstants64(unsigned long long** found) {
  return weft::detail::cuda::get_scramble_constants(found);
}
