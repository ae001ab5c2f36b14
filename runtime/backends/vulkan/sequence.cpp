#include "runtime/backends/vulkan/sequence.hpp"

#include <stdexcept>

namespace weft::runtime::vulkan {
namespace {

using watchdog::Work;

constexpr const char* action = "make a graph";

class Recorder final : public backend::Stream {
 public:
  Recorder(Encoder& encoder, Memory& memory, VkCommandBuffer commands)
      : encoder_(encoder), memory_(memory), commands_(commands) {}

  std::vector<Work> works;

  void launch(const backend::Launch& launch) override {
    works.push_back(Work::of_launch(launch));
    encoder_.launch(commands_, launch, Encoder::pipeline_for(launch));
  }
  void fill(Address to, std::size_t bytes, std::span<const std::byte> pattern) override {
    works.push_back(Work::of_transfer(bytes));
    encoder_.fill(commands_, to, bytes, pattern);
  }
  void copy(Address to, Address from, std::size_t bytes) override {
    works.push_back(Work::of_transfer(bytes));
    encoder_.copy_on_device(commands_, to, from, bytes);
  }

  backend::IfSupported<> copy_rows(const backend::Rows& rows) override {
    works.push_back(Work::of_transfer(rows.bytes * rows.count));
    encoder_.copy_rows(commands_, memory_.resolve(rows.to), memory_.resolve(rows.from), rows);
    return backend::done;
  }

  void upload(Address /*to*/, const void* /*from*/, std::size_t /*bytes*/) override { refuse(); }
  void download(void* /*to*/, Address /*from*/, std::size_t /*bytes*/) override { refuse(); }
  void write(Address /*to*/, std::span<const std::byte> /*from*/) override { refuse(); }
  Ref<backend::Fence> record() override { refuse(); }
  void wait(Ref<backend::Fence> /*fence*/) override { refuse(); }
  void finish() override { refuse(); }
  bool idle() override { refuse(); }

 private:
  [[noreturn]] static void refuse() { throw std::logic_error("a sequence has no commands that involve the host"); }

  Encoder& encoder_;
  Memory& memory_;
  VkCommandBuffer commands_;
};

}  // namespace

Sequence::Sequence(const Context& context, Memory& memory, const std::function<void(backend::Stream&)>& commands)
    : context_(context), memory_(memory), encoder_(context, memory) {
  auto pool = make_struct<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
  pool.queueFamilyIndex = context.physical().queue_family;
  pool_ = context.create(action, &Api::vkCreateCommandPool, &Api::vkDestroyCommandPool, pool);
  commands(list_);
  for (std::span<const CommandList::Command> left = list_.commands; !left.empty();
       left = left.subspan(segments_.back().commands.size()))
    segments_.push_back(record(left.first(std::min(left.size(), watchdog::max_commands))));
}

Sequence::Segment Sequence::record(std::span<const CommandList::Command> commands) {
  auto wanted = make_struct<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
  wanted.commandPool = pool_.get();
  wanted.level = VK_COMMAND_BUFFER_LEVEL_SECONDARY;
  wanted.commandBufferCount = 1;
  VkCommandBuffer buffer = VK_NULL_HANDLE;
  context_.call(action, &Api::vkAllocateCommandBuffers, &wanted, &buffer);

  const auto inherited = make_struct<VkCommandBufferInheritanceInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO);
  auto begin = make_struct<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
  begin.flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
  begin.pInheritanceInfo = &inherited;
  context_.check(context_.api().vkBeginCommandBuffer(buffer, &begin), action);
  // The previous command may still be reading either half of the encoder's scratch memory.
  await_earlier_commands(context_.api(), buffer);
  Recorder recorder(encoder_, memory_, buffer);
  for (const CommandList::Command& command : commands) command.play(recorder);
  context_.check(context_.api().vkEndCommandBuffer(buffer), action);
  return {commands, std::move(recorder.works), buffer};
}

}  // namespace weft::runtime::vulkan
