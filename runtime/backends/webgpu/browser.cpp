// gpu.hpp on a page's `navigator.gpu`.
#include "runtime/backends/webgpu/browser.hpp"

#include "runtime/backends/webgpu/gpu.hpp"
#include "runtime/core/message.hpp"

namespace weft::runtime::webgpu {
namespace {

using namespace page;

// browser.js reads arrays of these as triples of 64-bit numbers.
static_assert(sizeof(BufferRange) == 24 && sizeof(Download) == 24);

std::string text(Text which) {
  std::string whole(weft_gpu_text(which, nullptr, 0), '\0');
  weft_gpu_text(which, whole.data(), whole.size() + 1);
  return whole;
}

template <class Object> Handle handle_of(Object object) { return static_cast<Handle>(object); }

class BrowserGpu final : public Gpu {
 public:
  explicit BrowserGpu(Handle device) : device_(device) {}
  BrowserGpu(const BrowserGpu&) = delete;
  BrowserGpu& operator=(const BrowserGpu&) = delete;
  ~BrowserGpu() override { weft_gpu_destroy(device_); }

  Buffer create_buffer(BufferKind kind, std::uint64_t bytes) override {
    const Handle buffer = weft_gpu_create_buffer(device_, static_cast<std::uint32_t>(kind), bytes);
    if (buffer == 0) throw_if_lost();
    return Buffer{buffer};
  }

  Pipeline create_pipeline(std::string_view wgsl, std::string_view entry,
                           std::span<const BindingLayout> layout) override {
    std::vector<std::uint32_t> words;
    for (const auto [number, kind] : layout) words.insert(words.end(), {number, static_cast<std::uint32_t>(kind)});
    const Handle pipeline =  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the sizes follow
        weft_gpu_create_pipeline(device_, wgsl.data(), wgsl.size(), entry.data(), entry.size(), words.data(),
                                 layout.size());
    if (pipeline != 0) return Pipeline{pipeline};
    throw_if_lost();
    throw ShaderRefused(text(Text::problem));
  }

  BindGroup create_bind_group(Pipeline pipeline, std::span<const BufferRange> ranges) override {
    return BindGroup{weft_gpu_create_bind_group(device_, handle_of(pipeline), ranges.data())};
  }

  void destroy(Buffer buffer) noexcept override { weft_gpu_destroy(handle_of(buffer)); }
  void destroy(Pipeline pipeline) noexcept override { weft_gpu_destroy(handle_of(pipeline)); }
  void destroy(BindGroup group) noexcept override { weft_gpu_destroy(handle_of(group)); }

  void write(Buffer to, std::uint64_t offset, std::span<const std::byte> bytes) override {
    weft_gpu_write(device_, handle_of(to), offset, bytes.data(), bytes.size());
  }

  void copy(Buffer to, std::uint64_t to_offset, const BufferRange& from) override {
    weft_gpu_copy(device_, handle_of(to), to_offset, handle_of(from.buffer), from.offset, from.bytes);
  }

  void clear(const BufferRange& range) override {
    weft_gpu_clear(device_, handle_of(range.buffer), range.offset, range.bytes);
  }

  void dispatch(Pipeline pipeline, BindGroup group, std::uint32_t uniform_offset,
                const std::array<std::uint32_t, 3>& groups) override {
    weft_gpu_dispatch(device_, handle_of(pipeline), handle_of(group), uniform_offset, groups[0], groups[1], groups[2]);
  }

  void write_timestamp(std::uint32_t query) override { weft_gpu_write_timestamp(device_, query, max_timestamps); }

  void resolve_timestamps(std::uint32_t count, Buffer to) override {
    weft_gpu_resolve_timestamps(device_, count, handle_of(to));
  }

  Submission submit(Buffer read_back, std::span<const Download> downloads) override {
    return static_cast<Submission>(weft_gpu_submit(device_, handle_of(read_back), downloads.data(), downloads.size()));
  }

  Submission poll() override {
    throw_if_lost();
    return static_cast<Submission>(weft_gpu_finished(device_));
  }

  void yield() override { weft_gpu_yield(); }

  void wait(Submission submission) override {
    if (poll() < submission) weft_gpu_wait(device_, static_cast<double>(submission));
    throw_if_lost();
  }

 private:
  void throw_if_lost() const {
    if (weft_gpu_is_lost(device_)) throw GpuLost(text(Text::problem));
  }

  const Handle device_;
};

Limits limits_of(const Numbers& numbers) {
  const auto wide = [](double number) { return static_cast<std::uint64_t>(number); };
  const auto narrow = [](double number) { return static_cast<std::uint32_t>(number); };
  const auto [x, y, z] = numbers.max_compute_workgroup_size;
  return {wide(numbers.max_buffer_size),
          wide(numbers.max_storage_buffer_binding_size),
          wide(numbers.max_uniform_buffer_binding_size),
          narrow(numbers.max_storage_buffers_per_shader_stage),
          narrow(numbers.max_compute_workgroup_storage_size),
          narrow(numbers.max_compute_invocations_per_workgroup),
          {narrow(x), narrow(y), narrow(z)}};
}

Numbers numbers_of(const Limits& limits) {
  const auto real = [](std::uint64_t number) { return static_cast<double>(number); };
  const auto [x, y, z] = limits.max_compute_workgroup_size;
  return {real(limits.max_buffer_size),
          real(limits.max_storage_buffer_binding_size),
          real(limits.max_uniform_buffer_binding_size),
          real(limits.max_storage_buffers_per_shader_stage),
          real(limits.max_compute_workgroup_storage_size),
          real(limits.max_compute_invocations_per_workgroup),
          {real(x), real(y), real(z)}};
}

class BrowserAdapter final : public Adapter {
 public:
  explicit BrowserAdapter(const Numbers& numbers)
      : facts_{.model = text(Text::model),
               .driver = text(Text::driver),
               .is_nvidia = text(Text::vendor) == "nvidia",
               .is_software = numbers.is_software != 0,
               .has_timestamps = numbers.has_timestamps != 0,
               .min_subgroup_size = static_cast<std::uint32_t>(numbers.min_subgroup_size),
               .max_subgroup_size = static_cast<std::uint32_t>(numbers.max_subgroup_size),
               .limits = limits_of(numbers)} {}

  const AdapterFacts& facts() const override { return facts_; }

  std::unique_ptr<Gpu> open(const Limits& limits) override {
    const Numbers numbers = numbers_of(limits);
    const Handle device = weft_gpu_open(&numbers);
    if (device == 0) fail(errc::unsupported, "the browser does not open ", facts_.model, ": ", text(Text::problem));
    return std::make_unique<BrowserGpu>(device);
  }

 private:
  const AdapterFacts facts_;
};

}  // namespace

std::vector<std::unique_ptr<Adapter>> find_adapters() {
  Numbers numbers{};
  if (!weft_gpu_find_adapter(&numbers)) fail(errc::unsupported, text(Text::problem));
  std::vector<std::unique_ptr<Adapter>> adapters;
  adapters.push_back(std::make_unique<BrowserAdapter>(numbers));
  return adapters;
}

}  // namespace weft::runtime::webgpu
