#include "runtime/core/command_list.hpp"

#include "runtime/core/message.hpp"

namespace weft::runtime {
namespace {

using backend::Stream;
using Direction = backend::Rows::Direction;

std::vector<std::byte> copy_of(std::span<const std::byte> bytes) { return {bytes.begin(), bytes.end()}; }

}  // namespace

void CommandList::launch(const backend::Launch& launch) {
  note_launch(launch);
  auto arguments = copy_of({static_cast<const std::byte*>(launch.arguments), launch.argument_bytes});
  const auto play = [launch, arguments = std::move(arguments)](Stream& stream) {
    backend::Launch again = launch;
    again.arguments = arguments.data();
    stream.launch(again);
  };
  commands.push_back({play, launch.is_cooperative});
}

void CommandList::upload(Address to, const void* from, std::size_t bytes) {
  note_range(to);
  commands.push_back({[=](Stream& stream) { stream.upload(to, from, bytes); }, true});
}

void CommandList::download(void* to, Address from, std::size_t bytes) {
  note_range(from);
  commands.push_back({[=](Stream& stream) { stream.download(to, from, bytes); }, true});
}

void CommandList::copy(Address to, Address from, std::size_t bytes) {
  note_range(to);
  note_range(from);
  commands.push_back({[=](Stream& stream) { stream.copy(to, from, bytes); }, false});
}

void CommandList::write(Address to, std::span<const std::byte> from) {
  note_range(to);
  commands.push_back({[to, bytes = copy_of(from)](Stream& stream) { stream.write(to, bytes); }, true});
}

void CommandList::fill(Address to, std::size_t bytes, std::span<const std::byte> pattern) {
  note_range(to);
  commands.push_back({[=, kept = copy_of(pattern)](Stream& stream) { stream.fill(to, bytes, kept); }, false});
}

backend::IfSupported<> CommandList::copy_rows(const backend::Rows& rows) {
  if (rows.direction != Direction::download) note_range(rows.to);
  if (rows.direction != Direction::upload) note_range(rows.from);
  commands.push_back({[=](Stream& stream) { copy_rows_on(stream, rows); }, rows.direction != Direction::copy});
  return backend::done;
}

void CommandList::copy_texels(const backend::TexelCopy& copy) {
  note_range(copy.texels);
  commands.push_back({[=](Stream& stream) { stream.copy_texels(copy); }, true});
}

void CommandList::refuse(const char* action) {
  fail(errc::invalid_argument, "cannot ", action,
       " while a graph is being recorded: it takes launches, fills, and copies that do not block");
}

void copy_rows_on(Stream& stream, const backend::Rows& rows) {
  if (rows.count > 1 && stream.copy_rows(rows)) return;
  for (std::size_t row = 0; row < rows.count; ++row) {
    const Address to = rows.to + row * rows.to_pitch, from = rows.from + row * rows.from_pitch;
    switch (rows.direction) {
      case Direction::upload: stream.upload(to, reinterpret_cast<const void*>(from), rows.bytes); break;
      case Direction::download: stream.download(reinterpret_cast<void*>(to), from, rows.bytes); break;
      case Direction::copy: stream.copy(to, from, rows.bytes); break;
    }
  }
}

}  // namespace weft::runtime
