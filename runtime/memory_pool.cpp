#include "runtime/memory_pool.hpp"

#include "runtime/message.hpp"

#include <algorithm>

namespace weft::runtime {
namespace {

/// The page size of GPUs.
constexpr std::size_t chunk_granularity = std::size_t{2} << 20;

/// Of destroyed buffers, on a device that looks for their use.
constexpr std::uint64_t most_quarantined_bytes = std::uint64_t{256} << 20;

bool needs_own_chunk(std::size_t bytes) { return bytes >= MemoryPool::chunk_bytes / 4; }

}  // namespace

MemoryPool::MemoryPool(backend::Device& device, std::string name, std::uint64_t memory_bytes)
    : device_(device), watcher_(device.buffer_watcher()), name_(std::move(name)), memory_bytes_(memory_bytes) {}

void MemoryPool::attach(Ref<Timeline> timeline) {
  const std::lock_guard lock(mutex_);
  users_.push_back({std::move(timeline)});
}

void MemoryPool::detach(const Timeline& timeline) {
  const std::lock_guard lock(mutex_);
  const auto user = std::ranges::find(users_, &timeline, [](const User& each) { return &*each.timeline; });
  user->timeline->note_finished(UINT64_MAX);
  for (Retired& retired : retired_)
    std::erase_if(retired.claims, [&](const Claim& claim) { return claim.user == &*user; });
  collect();
  users_.erase(user);
}

Address MemoryPool::allocate(const Timeline& timeline, std::size_t bytes) {
  const Address address = find_room(timeline, bytes);
  try {
    if (watcher_ != nullptr) watcher_->created(address, bytes);
  } catch (...) {
    deallocate(address);
    throw;
  }
  return address;
}

std::size_t MemoryPool::block_bytes_for(std::size_t bytes) const {
  return round_up(bytes + 1 + (watcher_ != nullptr ? backend::BufferWatcher::gap_bytes : 0),
                  detail::abi::buffer_alignment);
}

Address MemoryPool::find_room(const Timeline& timeline, std::size_t bytes) {
  if (bytes >= memory_bytes_) fail_exhausted(bytes);
  if (const auto address = reuse(timeline, bytes)) return *address;

  for (const Ref<Timeline>& awaited : awaited_timelines()) awaited->poll();
  if (const auto address = reuse(timeline, bytes)) return *address;
  trim();
  if (const auto address = grow(bytes, chunk_bytes)) return *address;

  for (const Ref<Timeline>& awaited : awaited_timelines()) awaited->finish();
  end_quarantine();
  if (const auto address = reuse(timeline, bytes)) return *address;
  release_empty_chunks(0);
  if (const auto address = grow(bytes, 0)) return *address;
  fail_exhausted(bytes);
}

void MemoryPool::deallocate(Address address) {
  if (watcher_ != nullptr) watcher_->destroyed(address);
  const std::lock_guard lock(mutex_);
  const auto block = blocks_.find(address);
  if (block == blocks_.end() || block->second.state != State::live) return;
  std::vector<Claim> claims;
  for (User& user : users_) {
    const Claim claim{&user, user.timeline->submitted()};
    if (!claim.expired()) claims.push_back(claim);
  }
  retired_.push_back({block, std::move(claims)});
  block->second.state = State::retired;
  retired_bytes_ += block->second.bytes;
  live_bytes_ -= block->second.buffer_bytes;
  collect();
}

Location MemoryPool::locate(Address address) {
  const std::lock_guard lock(mutex_);
  const auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin()) return {};
  const auto& [start, block] = *std::prev(after);
  const std::size_t offset = address - start;
  if (offset >= block.bytes) return {};
  if (block.state != State::live) return {Location::Kind::destroyed};
  if (offset > block.buffer_bytes) return {Location::Kind::past_buffer};
  return {Location::Kind::buffer, block.buffer_bytes - offset, offset};
}

void MemoryPool::trim() { release_empty_chunks(memory_bytes_ / 8); }

std::optional<Address> MemoryPool::reuse(const Timeline& timeline, std::size_t bytes) {
  const bool dedicated = needs_own_chunk(bytes);
  const std::size_t least = block_bytes_for(bytes);
  const std::size_t most = dedicated ? round_up(least + least / 4, chunk_granularity) : chunk_bytes;

  const std::lock_guard lock(mutex_);
  collect();
  const auto user = std::ranges::find(users_, &timeline, [](const User& each) { return &*each.timeline; });
  FitIndex::value_type best = {dedicated, most + 1, 0};
  for (const FitIndex* candidates : {&user->by_fit, &free_}) {
    const auto fit = candidates->lower_bound({dedicated, least, 0});
    if (fit != candidates->end()) best = std::min(best, *fit);
  }
  const Address address = std::get<2>(best);
  if (address == 0) return std::nullopt;
  const auto block = blocks_.find(address);
  unindex(block);
  return cut(block, bytes);
}

/// A chunk that buffers share has at least `shared_chunk_bytes`.
std::optional<Address> MemoryPool::grow(std::size_t bytes, std::size_t shared_chunk_bytes) {
  const bool dedicated = needs_own_chunk(bytes);
  const std::size_t size =
      std::max<std::size_t>(round_up(block_bytes_for(bytes), chunk_granularity), dedicated ? 0 : shared_chunk_bytes);
  const Address start = device_.allocate(size);
  if (start == 0) return std::nullopt;

  const std::lock_guard lock(mutex_);
  Chunk& chunk = chunks_.emplace(start, Chunk{start, size, dedicated}).first->second;
  return cut(blocks_.emplace(start, Block{&chunk, size, State::free}).first, bytes);
}

/// Makes a buffer of the front of a block that is in no index.
Address MemoryPool::cut(BlockIterator block, std::size_t bytes) {
  auto& [start, front] = *block;
  Block rest = front;
  front.state = State::live;
  front.buffer_bytes = bytes;
  live_bytes_ += bytes;
  if (const std::size_t used = block_bytes_for(bytes); used < front.bytes && !front.chunk->dedicated) {
    rest.bytes -= used;
    const auto remainder = blocks_.emplace_hint(std::next(block), start + used, rest);
    front.bytes = used;
    index(remainder);
  }
  return start;
}

/// Moves on every block whose work is known to have finished.
void MemoryPool::collect(bool keep_quarantine) {
  // A later block has all the unexpired claims of an earlier one, so the first to stay ends the search.
  for (; !retired_.empty(); retired_.pop_front()) {
    auto& [block, claims] = retired_.front();
    std::erase_if(claims, [](const Claim& claim) { return claim.expired(); });
    if (claims.size() > (watcher_ != nullptr ? 0U : 1U)) break;
    if (watcher_ != nullptr && keep_quarantine && retired_bytes_ <= most_quarantined_bytes) break;
    retired_bytes_ -= block->second.bytes;
    make_available(block, claims.empty() ? Claim{} : claims.front());
  }
  for (User& user : users_) {
    while (!user.by_count.empty() && user.by_count.begin()->first <= user.timeline->finished()) {
      const auto block = blocks_.find(user.by_count.begin()->second);
      unindex(block);
      make_available(block, {});
    }
  }
}

void MemoryPool::end_quarantine() {
  const std::lock_guard lock(mutex_);
  collect(false);
}

/// Frees a block that is in no index, or reserves it if there is a claim, and joins it to its like.
void MemoryPool::make_available(BlockIterator block, Claim claim) {
  const State state = claim.user == nullptr ? State::free : State::reserved;
  const auto joins = [&](BlockIterator other) {
    const Block& neighbour = other->second;
    return neighbour.chunk == block->second.chunk && neighbour.state == state && neighbour.claim.user == claim.user;
  };
  const auto absorb = [&](BlockIterator neighbour, BlockIterator first) {
    unindex(neighbour);
    claim.count = std::max(claim.count, neighbour->second.claim.count);
    const auto second = std::next(first);
    first->second.bytes += second->second.bytes;
    blocks_.erase(second);
    block = first;
  };
  if (const auto next = std::next(block); next != blocks_.end() && joins(next)) absorb(next, block);
  if (block != blocks_.begin() && joins(std::prev(block))) absorb(std::prev(block), std::prev(block));
  block->second.state = state;
  block->second.claim = claim;
  index(block);
}

void MemoryPool::index(BlockIterator block) {
  const auto& [start, entry] = *block;
  if (User* const user = entry.claim.user) {
    user->by_count.emplace(entry.claim.count, start);
    user->by_fit.emplace(entry.chunk->dedicated, entry.bytes, start);
    return;
  }
  free_.emplace(entry.chunk->dedicated, entry.bytes, start);
  if (entry.bytes == entry.chunk->bytes) {
    entry.chunk->emptied_at = ++clock_;
    empty_bytes_ += entry.bytes;
  }
}

void MemoryPool::unindex(BlockIterator block) {
  const auto& [start, entry] = *block;
  if (User* const user = entry.claim.user) {
    user->by_count.erase({entry.claim.count, start});
    user->by_fit.erase({entry.chunk->dedicated, entry.bytes, start});
    return;
  }
  free_.erase({entry.chunk->dedicated, entry.bytes, start});
  if (std::exchange(entry.chunk->emptied_at, 0) != 0) empty_bytes_ -= entry.bytes;
}

/// Those that some block is waiting for.
std::vector<Ref<Timeline>> MemoryPool::awaited_timelines() {
  const std::lock_guard lock(mutex_);
  std::vector<Ref<Timeline>> awaited;
  for (User& user : users_) {
    const bool claims_retired =
        !retired_.empty() && std::ranges::count(retired_.back().claims, &user, &Claim::user) != 0;
    if (claims_retired || !user.by_count.empty()) awaited.push_back(user.timeline);
  }
  return awaited;
}

void MemoryPool::release_empty_chunks(std::uint64_t bytes_to_keep) {
  while (const std::optional<Chunk> chunk = take_oldest_empty_chunk(bytes_to_keep))
    device_.free(chunk->start, chunk->bytes);
}

std::optional<MemoryPool::Chunk> MemoryPool::take_oldest_empty_chunk(std::uint64_t bytes_to_keep) {
  const std::lock_guard lock(mutex_);
  collect();
  if (empty_bytes_ <= bytes_to_keep) return std::nullopt;
  const Chunk oldest = std::ranges::min_element(chunks_, {}, [](const auto& entry) {
                         return entry.second.emptied_at == 0 ? UINT64_MAX : entry.second.emptied_at;
                       })->second;
  const auto block = blocks_.find(oldest.start);
  unindex(block);
  blocks_.erase(block);
  chunks_.erase(oldest.start);
  return oldest;
}

void MemoryPool::fail_exhausted(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  fail(errc::out_of_memory, "out of memory: cannot allocate ", bytes, " bytes on ", name_, ", which has ",
       memory_bytes_, " bytes, of which this program's buffers hold ", live_bytes_);
}

}  // namespace weft::runtime
