__kernel void saxpy(__global float* y, float a, __global const float* x, uint n) {
  const size_t i = get_global_id(0);
  if (i < n) y[i] += a * x[i];
}
