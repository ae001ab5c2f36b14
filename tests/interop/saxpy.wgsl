struct Values { a: f32, n: u32 }

@group(0) @binding(0) var<storage, read_write> y: array<f32>;
@group(0) @binding(1) var<storage, read> x: array<f32>;
@group(0) @binding(2) var<uniform> values: Values;

const threads = 64;

/* @workgroup_size(1) /* in a comment */ fn saxpy() {} */
@compute @workgroup_size(threads)
fn saxpy(@builtin(global_invocation_id) id: vec3u) {
  if id.x < min(values.n, arrayLength(&y)) {
    y[id.x] += values.a * x[id.x];
  }
}
