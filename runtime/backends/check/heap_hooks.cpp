#include "runtime/backends/check/heap_hooks.hpp"

#include "contract/heap.hpp"
#include "runtime/backends/check/accesses.hpp"
#include "runtime/backends/check/launch.hpp"
#include "runtime/core/message.hpp"

#include <cstring>

namespace weft::runtime::check {
namespace {

/// Freeing counts as a write of this many bytes at most, since the history of a large block would be dear.
constexpr std::uint64_t max_raced_bytes = 4096;

/// Returns the innermost line of the user's code.
const std::string& users_line(const Thread& thread, std::uint32_t site) {
  const image::CheckProgram& program = thread.group->launch.program;
  return program.texts[program.sites[thread.stack->calls.empty() ? site : thread.stack->calls.back().blamed].position];
}

Blocks::Block& live_block(Thread& thread, std::uint32_t site, Address start) {
  Blocks::Block* const block = thread.group->launch.blocks().find(start, false);
  if (block == nullptr || block->object.start != start)
    throw Finding{concat("invalid free: the memory that is freed at ", location_of(thread, site),
                         " was not allocated by a kernel on this device, or is not the start of its block")};
  if (block->object.kind == Object::Kind::freed_block)
    throw Finding{concat("double free: ", block->name, " is freed again at ", location_of(thread, site))};
  return *block;
}

}  // namespace

Address allocate_block(Thread& thread, std::uint32_t site, std::uint64_t bytes, std::uint64_t alignment) {
  Launch& launch = thread.group->launch;
  return launch.blocks().allocate(bytes, alignment, launch.heap_size(), launch.request.context.launch,
                                  users_line(thread, site));
}

void copy_block(Thread& thread, std::uint32_t site, Address to, Address from) {
  if (from == 0) return;
  const Object &source = live_block(thread, site, from).object, &target = live_block(thread, site, to).object;
  const std::uint64_t bytes = std::min(source.bytes, target.bytes);
  std::memcpy(reinterpret_cast<void*>(to), reinterpret_cast<const void*>(from), bytes);
  std::memcpy(target.written, source.written, bytes);
}

void free_block(Thread& thread, std::uint32_t site, Address start) {
  if (start == 0) return;
  Launch& launch = thread.group->launch;
  check_access(thread, {site, start, start, std::min(live_block(thread, site, start).object.bytes, max_raced_bytes)});
  launch.deadlocks.note_progress();
  launch.blocks().free(live_block(thread, site, start), "at " + users_line(thread, site));
}

void check_stack(const Thread& thread, std::uint32_t site, std::uint64_t count, std::uint64_t bytes) {
  const std::uint64_t limit = thread.group->launch.stack_bytes, used = thread.stack->bytes_above(thread.hook_frame);
  if (used > limit || (bytes != 0 && count > (limit - used) / bytes))
    throw Finding{concat(image::stack_overflow_text, " at ", location_of(thread, site))};
}

}  // namespace weft::runtime::check
