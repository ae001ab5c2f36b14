#version 450
#ifdef ANY_SIZE
layout(local_size_x_id = 7) in;
#else
layout(local_size_x = 64) in;
#endif
layout(binding = 0) buffer Y { float y[]; };
layout(binding = 1) readonly buffer X { float x[]; };
layout(push_constant) uniform Values { float a; layout(offset = 12) uint n; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  if (i < n && i < y.length()) y[i] += a * x[i];
}
