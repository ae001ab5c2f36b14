#include "runtime/memory/peer_copy.hpp"

#include <algorithm>

namespace weft::runtime {
namespace {

using backend::Stream;

constexpr std::size_t piece_bytes = std::size_t{4} << 20;

/// Returns whether any driver can treat the memory as a host range, which is also true of cpu buffers and of unified
/// memory.
bool is_addressable(Endpoint endpoint) {
  return is_host_accessible(endpoint) || endpoint.device->info().target == target::cpu;
}

/// Copies with double buffering: one piece is downloaded while the previous piece is uploaded.
void copy_through_host(Queue& writer, Address to, Queue& reader, Address from, std::size_t bytes) {
  const Staging::Slot slots[] = {reader.device().staging().take(piece_bytes),
                                 reader.device().staging().take(piece_bytes)};
  const auto size_of = [&](std::size_t piece) { return std::min(piece_bytes, bytes - piece * piece_bytes); };
  try {
    for (std::size_t piece = 0, count = divide_up(bytes, piece_bytes); piece <= count; ++piece) {
      if (piece < count)
        reader.submit([&](Stream& stream) {
          stream.download(slots[piece % 2].get(), from + piece * piece_bytes, size_of(piece));
        });
      if (const std::size_t last = piece - 1; piece > 0)
        writer.submit(
            [&](Stream& stream) { stream.upload(to + last * piece_bytes, slots[last % 2].get(), size_of(last)); });
      writer.timeline().finish();
      reader.timeline().finish();
    }
  } catch (...) {
    writer.finish_quietly();
    reader.finish_quietly();
    throw;
  }
}

}  // namespace

bool is_host_accessible(Endpoint endpoint) {
  return endpoint.device == nullptr || endpoint.device->locate(endpoint.address).is_host_accessible;
}

bool copy_bytes(Queue& queue, Endpoint to, Endpoint from, std::size_t bytes) {
  const bool runs_on_destination = from.device == nullptr || (is_addressable(from) && !is_addressable(to));
  const Endpoint own = runs_on_destination ? to : from, other = runs_on_destination ? from : to;
  Queue& copy_queue = queue.peer_queue_on(*own.device);
  // A destroyed buffer waits only for the queues of its own device, so a queue there must wait for the copy.
  Queue& other_queue = other.device != nullptr ? queue.peer_queue_on(*other.device) : copy_queue;
  copy_queue.follow(queue);

  bool is_done = true;
  copy_queue.submit([&](Stream& stream) {
    if (to.device == from.device) return stream.copy(to.address, from.address, bytes);
    if (runs_on_destination) return stream.upload(to.address, reinterpret_cast<const void*>(from.address), bytes);
    if (is_addressable(to)) return stream.download(reinterpret_cast<void*>(to.address), from.address, bytes);
    is_done = stream.copy_with_peer(other_queue.timeline().stream(), to.address, from.address, bytes).has_value();
  });
  if (!is_done) {
    other_queue.follow(queue);
    copy_through_host(other_queue, to.address, copy_queue, from.address, bytes);
    return true;
  }
  other_queue.follow(copy_queue);
  if (&other_queue != &queue) queue.follow(copy_queue);
  return false;
}

}  // namespace weft::runtime
