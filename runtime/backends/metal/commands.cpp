#include "runtime/backends/metal/commands.hpp"

#include "runtime/core/message.hpp"

namespace weft::runtime::metal {
namespace {

Id made(Id object, const char* what) {
  if (object == nullptr) fail(errc::out_of_memory, "Metal cannot make ", what);
  return object;
}

}  // namespace

Commands::Commands(Id queue) : buffer_(Owned::retain(made(api().command_buffer(queue), "a command buffer"))) {}

Id Commands::compute_encoder() {
  if (!compute_) compute_ = Owned::retain(made(api().compute_encoder(get()), "an encoder"));
  return compute_.get();
}

void Commands::set_group_memory(UInt index, UInt bytes) {
  if (group_memory_.at(index) != bytes) api().set_group_memory(compute_encoder(), bytes, index);
  group_memory_[index] = bytes;
}

void Commands::make_resident(const std::shared_ptr<const Chunks>& chunks) {
  if (encoder_has_residents_ || chunks->buffers.empty()) return;
  api().use_resources(compute_encoder(), chunks->buffers.data(), chunks->buffers.size(),
                      MTLResourceUsageRead | MTLResourceUsageWrite);
  residents_ = chunks;
  encoder_has_residents_ = true;
}

void Commands::make_resident(std::shared_ptr<const ResidentTextures> textures) {
  const bool is_known = !textures_.empty() && textures_.back() == textures;
  if (textures->textures.empty() || (is_known && encoder_has_textures_)) return;
  if (!is_known) textures_.push_back(std::move(textures));
  const std::vector<Id>& all = textures_.back()->textures;
  api().use_resources(compute_encoder(), all.data(), all.size(), MTLResourceUsageRead);
  encoder_has_textures_ = true;
}

void Commands::blit_copy(BufferOffset to, BufferOffset from, std::size_t bytes) {
  Id encoder = blit_encoder();
  api().copy(encoder, from.buffer, from.offset, to.buffer, to.offset, bytes);
  api().end_encoding(encoder);
}

void Commands::blit_fill(BufferOffset to, std::size_t bytes, std::uint8_t value) {
  Id encoder = blit_encoder();
  api().fill(encoder, to.buffer, {to.offset, bytes}, value);
  api().end_encoding(encoder);
}

void Commands::end_encoding() {
  if (compute_) api().end_encoding(compute_.get());
  compute_ = {};
  encoder_has_residents_ = encoder_has_textures_ = false;
  group_memory_ = {};
}

Id Commands::blit_encoder() {
  end_encoding();
  return made(api().blit_encoder(get()), "an encoder");
}

}  // namespace weft::runtime::metal
