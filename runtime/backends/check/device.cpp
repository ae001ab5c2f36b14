#include "runtime/backends/check/device.hpp"

#include "runtime/backends/check/program.hpp"
#include "runtime/backends/cpu/device.hpp"

namespace weft::runtime::check {
namespace {

/// A `cpu` stream, in which each transfer also marks its bytes as written.
class Stream final : public backend::Stream {
 public:
  Stream(std::unique_ptr<backend::Stream> inner, Buffers& buffers) : inner_(std::move(inner)), buffers_(buffers) {}

  void launch(const backend::Launch& launch) override {
    backend::Launch numbered = launch;
    numbered.context.launch = buffers_.number_launch();
    inner_->launch(numbered);
  }

  void upload(Address to, const void* from, std::size_t bytes) override {
    inner_->upload(to, from, bytes);
    mark_written(to, bytes);
  }

  void download(void* to, Address from, std::size_t bytes) override { inner_->download(to, from, bytes); }

  void copy(Address to, Address from, std::size_t bytes) override {
    inner_->copy(to, from, bytes);
    inner_->copy(buffers_.marks_of(to), buffers_.marks_of(from), bytes);
  }

  void write(Address to, std::span<const std::byte> from) override {
    inner_->write(to, from);
    mark_written(to, from.size());
  }

  void fill(Address to, std::size_t bytes, std::span<const std::byte> pattern) override {
    inner_->fill(to, bytes, pattern);
    mark_written(to, bytes);
  }

  bool copy_rows(const backend::Rows& rows) override {
    using Way = backend::Rows::Way;
    inner_->copy_rows(rows);
    if (rows.way == Way::copy)
      inner_->copy_rows({Way::copy, buffers_.marks_of(rows.to), buffers_.marks_of(rows.from), rows.bytes, rows.count,
                         rows.to_pitch, rows.from_pitch});
    for (std::size_t row = 0; rows.way == Way::upload && row < rows.count; ++row)
      mark_written(rows.to + row * rows.to_pitch, rows.bytes);
    return true;
  }

  Ref<backend::Fence> record() override { return inner_->record(); }
  void wait(Ref<backend::Fence> fence) override { inner_->wait(std::move(fence)); }
  void finish() override { inner_->finish(); }
  bool idle() override { return inner_->idle(); }

 private:
  void mark_written(Address to, std::size_t bytes) {
    constexpr std::byte written[] = {std::byte{1}};
    inner_->fill(buffers_.marks_of(to), bytes, written);
  }

  const std::unique_ptr<backend::Stream> inner_;
  Buffers& buffers_;
};

class Device final : public backend::Device {
 public:
  explicit Device(const Settings& settings) { machine_.settings = settings; }

  backend::Description describe() const override {
    backend::Description description = processor_->describe();
    description.model = "Weft's checker on " + description.model;
    description.version = 0;
    description.features = (std::uint64_t{1} << detail::feature_count) - 1;
    description.limits.compute_units = 1;
    description.limits.subgroup_size = machine_.settings.subgroup_size;
    return description;
  }

  std::unique_ptr<backend::Stream> create_stream() override {
    return std::make_unique<Stream>(processor_->create_stream(), machine_.buffers);
  }

  Address allocate(std::size_t bytes) override { return processor_->allocate(bytes); }

  void free(Address chunk, std::size_t bytes) noexcept override {
    machine_.buffers.forget(chunk, bytes);
    processor_->free(chunk, bytes);
  }

  std::byte* allocate_pinned(std::size_t bytes) override { return processor_->allocate_pinned(bytes); }
  void free_pinned(std::byte* start, std::size_t bytes) noexcept override { processor_->free_pinned(start, bytes); }

  backend::Unified allocate_unified(std::size_t bytes) override {
    const Address start = allocate(bytes + Buffers::gap_bytes);
    if (start == 0) return {};
    machine_.buffers.created(start, bytes);
    // Nothing tells what the host writes.
    std::fill_n(reinterpret_cast<std::uint8_t*>(machine_.buffers.marks_of(start)), bytes, 1);
    return {start, reinterpret_cast<std::byte*>(start)};
  }

  void free_unified(Address start, std::size_t bytes) noexcept override { free(start, bytes + Buffers::gap_bytes); }

  backend::BufferWatcher* buffer_watcher() override { return &machine_.buffers; }
  bool runs(const image::Variant& variant) const override { return processor_->runs(variant); }

  std::unique_ptr<backend::Program> load(const image::Kernel& kernel, const image::Variant& variant) override {
    return std::make_unique<Program>(kernel, variant, machine_);
  }

 private:
  const std::unique_ptr<backend::Device> processor_ = std::move(cpu::discover().front());
  Machine machine_;
};

}  // namespace

backend::Devices discover() {
  backend::Devices devices;
  devices.push_back(std::make_unique<Device>(Settings{}));
  return devices;
}

std::unique_ptr<backend::Device> configure(std::string_view settings) {
  return std::make_unique<Device>(parse_settings(settings));
}

}  // namespace weft::runtime::check
