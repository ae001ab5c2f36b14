// What a stream of CUDA or HIP needs of a texture.
#pragma once

#include "runtime/backends/backend.hpp"

namespace weft::runtime::cuda_style {

template <class Driver> class Texture : public backend::Texture {
 public:
  virtual void copy(const backend::TexelCopy& texels, Driver::StreamHandle stream) const = 0;
};

}  // namespace weft::runtime::cuda_style
