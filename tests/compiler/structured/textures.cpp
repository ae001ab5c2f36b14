// RUN: rm -rf %t && weft++ --weft-targets=opencl -c %s -o %t.o
// RUN: weft dump %t.o --target=opencl --output-dir=%t | grep cl$ > %t.list
// RUN: xargs -d '\n' cat < %t.list | FileCheck %s
// RUN: xargs -d '\n' clang -x cl -cl-std=CL1.2 -target spir64 -Werror -DWEFT_FAST_FMA=1 -fsyntax-only < %t.list
//
// OpenCL's images, which Weft does not use on PoCL. Each handle's slot becomes an image and a sampler.
#include <weft/texture.hpp>

using namespace weft;

// CHECK-DAG: read_only image2d_t image0
// CHECK-DAG: read_only image2d_array_t layers40
// CHECK-DAG: read_only image3d_t volume80
// CHECK-DAG: sampler_t sampler80
// CHECK-DAG: read_imagef(image0, sampler0, (float2)(
// CHECK-DAG: read_imagei(layers40, sampler40, (float4)(
// CHECK-DAG: read_imageui(volume80, sampler80, (float4)(
void read_each(sampled_texture<unorm8, 1> line, sampled_texture<int, 2, layered::yes> layers,
               sampled_texture<unsigned, 3> volume, float* x) {
  const float at = *x;
  *x = line.sample(at) + static_cast<float>(layers.sample({at, at}, 1)) +
       static_cast<float>(volume.sample({at, at, at}));
}

void launch(const queue& q) {
  q.launch<read_each>(threads(1), sampled_texture<unorm8, 1>(), sampled_texture<int, 2, layered::yes>(),
                      sampled_texture<unsigned, 3>(), nullptr);
}
