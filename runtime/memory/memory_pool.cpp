#include "runtime/memory/memory_pool.hpp"

#include "runtime/core/message.hpp"

#include <algorithm>

namespace weft::runtime {
namespace {

/// The page size of GPUs.
constexpr std::size_t chunk_granularity = std::size_t{2} << 20;

/// The quarantine's size limit. Temporary buffers cycle through this much memory, so more would evict them from the
/// caches.
constexpr std::uint64_t max_quarantined_bytes = std::uint64_t{16} << 20;
/// The quarantine's size limit on a device that detects use after free.
constexpr std::uint64_t max_watched_bytes = std::uint64_t{256} << 20;
constexpr std::size_t buffer_offset_increment = 4096;
static_assert(chunk_granularity + 2 * buffer_offset_increment <= backend::chunk_overhead_bytes);

/// The retired memory that may wait for the queues before an allocation blocks.
constexpr std::uint64_t usual_backlog_bytes = std::uint64_t{128} << 20;
constexpr std::size_t blocks_between_polls = 256;

bool needs_own_chunk(std::size_t bytes) { return bytes >= MemoryPool::chunk_bytes / 4; }

}  // namespace

MemoryPool::MemoryPool(backend::Device& device, std::string name, std::uint64_t memory_bytes, std::size_t alignment,
                       std::optional<backend::BufferLimit> buffer_limit)
    : device_(device),
      watcher_(device.buffer_watcher()),
      name_(std::move(name)),
      memory_bytes_(memory_bytes),
      alignment_(alignment),
      buffer_limit_(buffer_limit) {}

Ref<Timeline> MemoryPool::attach(Ref<Timeline> timeline) {
  const std::lock_guard lock(mutex_);
  users_.push_back({std::move(timeline)});
  const User& oldest = users_.front();
  return oldest.reused_through > oldest.timeline->finished() ? oldest.timeline : Ref<Timeline>();
}

void MemoryPool::detach(const Timeline& timeline) {
  std::unique_lock lock(mutex_);
  const auto user = std::ranges::find(users_, &timeline, [](const User& each) { return &*each.timeline; });
  user->timeline->note_finished(UINT64_MAX);
  const auto is_users = [&](const Claim& claim) { return claim.user == &*user; };
  for (Retired& retired : retired_) std::erase_if(retired.claims, is_users);
  for (Deferred& deferred : deferred_) std::erase_if(deferred.claims, is_users);
  collect();
  users_.erase(user);
  lock.unlock();
  run_deferred();
}

Address MemoryPool::allocate(std::size_t bytes) {
  const Address address = find_room(bytes);
  try {
    if (watcher_ != nullptr) watcher_->created(address, bytes);
  } catch (...) {
    deallocate(address);
    throw;
  }
  return address;
}

std::size_t MemoryPool::block_bytes_for(std::size_t bytes) const {
  return round_up(bytes + 1 + (watcher_ != nullptr ? backend::BufferWatcher::gap_bytes : 0), alignment_);
}

Address MemoryPool::find_room(std::size_t bytes) {
  if (bytes >= memory_bytes_ || (buffer_limit_ && bytes > buffer_limit_->bytes)) fail_exhausted(bytes);
  // Polling early records a fence in the middle of the work, so the device stays busy during the wait below.
  if (backlog_for(bytes) != Backlog::small) poll_awaited();
  if (const auto address = reuse(bytes)) return *address;

  poll_awaited();
  if (const auto address = reuse(bytes)) return *address;
  // The first round's fences may be older than part of the backlog. The second round's cover all of it.
  for (int round = 0; round < 2 && backlog_for(bytes) == Backlog::too_large; ++round) {
    for (const Ref<Timeline>& awaited : awaited_timelines()) awaited->wait_for_polled();
    poll_awaited();
    if (const auto address = reuse(bytes)) return *address;
  }
  trim();
  if (const auto address = grow(bytes, chunk_bytes)) return *address;

  end_quarantine();
  for (const Ref<Timeline>& awaited : awaited_timelines()) awaited->finish();
  if (const auto address = reuse(bytes)) return *address;
  run_deferred();
  release_empty_chunks(0);
  if (const auto address = grow(bytes, 0)) return *address;
  fail_exhausted(bytes);
}

void MemoryPool::deallocate(Address address) {
  const std::lock_guard lock(mutex_);
  const auto block = block_at(address);
  if (block == blocks_.end() || block->second.state != State::live || address != buffer_in(block)) return;
  block->second.is_orphan = block->second.holds != 0;
  if (block->second.is_orphan) return;
  if (watcher_ != nullptr) watcher_->destroyed(address);
  live_bytes_ -= block->second.buffer_bytes;
  --buffers_;
  block->second.chunk->dedicated&& watcher_ == nullptr ? retire(block) : quarantine(block);
  collect();
}

MemoryPool::BlockIterator MemoryPool::block_at(Address address) {
  const auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin()) return blocks_.end();
  const auto block = std::prev(after);
  return address - block->first < block->second.bytes ? block : blocks_.end();
}

std::vector<MemoryPool::Claim> MemoryPool::current_claims() {
  std::vector<Claim> claims;
  for (User& user : users_) {
    const Claim claim{&user, user.timeline->submitted_by_anyone()};
    if (!claim.expired()) claims.push_back(claim);
  }
  return claims;
}

Address MemoryPool::hold(Address address) {
  const std::lock_guard lock(mutex_);
  const auto found = block_at(address);
  if (found == blocks_.end()) return 0;
  Block& block = found->second;
  if (block.state != State::live || address - buffer_in(found) > block.buffer_bytes) return 0;
  ++block.holds;
  return buffer_in(found);
}

void MemoryPool::release_hold(Address start) {
  std::unique_lock lock(mutex_);
  Block& block = block_at(start)->second;
  const bool is_last = --block.holds == 0 && block.is_orphan;
  lock.unlock();
  if (is_last) deallocate(start);
}

void MemoryPool::after_submitted_work(std::function<void()> action) {
  std::unique_lock lock(mutex_);
  if (std::vector<Claim> claims = current_claims(); !claims.empty()) {
    deferred_.push_back({std::move(claims), std::move(action)});
    has_deferred_ = true;
    return;
  }
  lock.unlock();
  action();
}

void MemoryPool::finish_deferred() {
  for (const Ref<Timeline>& awaited : awaited_timelines()) awaited->finish();
  run_deferred();
}

void MemoryPool::run_deferred() {
  while (has_deferred_.load(std::memory_order_relaxed)) {
    std::unique_lock lock(mutex_);
    has_deferred_ = !deferred_.empty();
    if (deferred_.empty() || !std::ranges::all_of(deferred_.front().claims, &Claim::expired)) return;
    const std::function<void()> action = std::move(deferred_.front().action);
    deferred_.pop_front();
    lock.unlock();
    action();
  }
}

Location MemoryPool::locate(Address address) {
  const std::lock_guard lock(mutex_);
  const auto found = block_at(address);
  if (found == blocks_.end()) return {};
  const Block& block = found->second;
  if (block.state != State::live || block.is_orphan || address < buffer_in(found)) return {Location::Kind::destroyed};
  const std::size_t offset = address - buffer_in(found);
  if (offset > block.buffer_bytes) return {Location::Kind::past_buffer};
  return {Location::Kind::buffer, block.buffer_bytes - offset, offset};
}

backend::Span MemoryPool::buffer_at(Address address) {
  const std::lock_guard lock(mutex_);
  const auto found = block_at(address);
  if (found == blocks_.end() || found->second.state != State::live) return {};
  const backend::Span buffer{buffer_in(found), found->second.buffer_bytes};
  return address - buffer.start <= buffer.bytes ? buffer : backend::Span();
}

void MemoryPool::list_used_parts(std::vector<backend::Span>& parts) {
  const auto is_live = [](const auto& block) { return block.second.state == State::live; };
  const std::lock_guard lock(mutex_);
  for (const auto& [start, chunk] : chunks_) {
    const auto end = blocks_.lower_bound(start + chunk.bytes), first = std::find_if(blocks_.find(start), end, is_live);
    if (first == end) continue;
    auto last = std::prev(end);
    while (!is_live(*last)) --last;
    parts.push_back({buffer_in(first), buffer_in(last) + last->second.buffer_bytes - buffer_in(first)});
  }
}

void MemoryPool::trim() {
  run_deferred();
  release_empty_chunks(usual_spare_bytes());
}

std::uint64_t MemoryPool::usual_spare_bytes() {
  const std::lock_guard lock(mutex_);
  // Twice the peak lets temporary buffers of a few sizes alternate without new allocations.
  return std::min(memory_bytes_ / 8, 2 * (peak_bytes_ + chunk_bytes));
}

void MemoryPool::trim_to(std::uint64_t bytes_to_keep) {
  if (bytes_to_keep < usual_spare_bytes()) end_quarantine();
  poll_awaited();
  run_deferred();
  release_empty_chunks(bytes_to_keep);
}

memory_statistics MemoryPool::statistics() {
  const std::lock_guard lock(mutex_);
  memory_statistics found{buffers_, live_bytes_, peak_bytes_, 0};
  for (const auto& [start, chunk] : chunks_) found.pool_bytes += chunk.bytes;
  return found;
}

std::optional<Address> MemoryPool::reuse(std::size_t bytes) {
  const bool dedicated = needs_own_chunk(bytes);
  const std::size_t min_bytes = block_bytes_for(bytes);
  const std::size_t max_bytes = dedicated ? round_up(min_bytes + min_bytes / 4, chunk_granularity) : chunk_bytes;

  const std::lock_guard lock(mutex_);
  collect();
  FitIndex::value_type best = {dedicated, max_bytes + 1, 0};
  const auto consider = [&](const FitIndex& candidates) {
    const auto fit = candidates.lower_bound({dedicated, min_bytes, 0});
    if (fit != candidates.end()) best = std::min(best, *fit);
  };
  consider(free_);
  if (users_.size() == 1) consider(users_.front().by_fit);
  const Address address = std::get<2>(best);
  if (address == 0) return std::nullopt;
  const auto block = blocks_.find(address);
  if (const auto [user, count] = block->second.claim; user != nullptr)
    user->reused_through = std::max(user->reused_through, count);
  if (Chunk& chunk = *block->second.chunk; dedicated) {
    chunk.buffer_offset += std::max(buffer_offset_increment, alignment_);
    if (chunk.buffer_offset + min_bytes > chunk.bytes) chunk.buffer_offset = 0;
  }
  unindex(block);
  return split(block, bytes);
}

/// Allocates a new chunk and a buffer in it. A chunk that is not dedicated has at least `shared_chunk_bytes`.
std::optional<Address> MemoryPool::grow(std::size_t bytes, std::size_t shared_chunk_bytes) {
  const bool dedicated = needs_own_chunk(bytes);
  const std::size_t min_bytes =
      block_bytes_for(bytes) + (dedicated ? std::max(buffer_offset_increment, alignment_) : 0);
  const std::size_t size =
      std::max<std::size_t>(round_up(min_bytes, chunk_granularity), dedicated ? 0 : shared_chunk_bytes);
  const Address start = device_.allocate(size);
  if (start == 0) return std::nullopt;
  bounds_.cover(start, size);

  const std::lock_guard lock(mutex_);
  Chunk& chunk = chunks_.emplace(start, Chunk{start, size, dedicated}).first->second;
  return split(blocks_.emplace(start, Block{&chunk, size, State::free}).first, bytes);
}

/// Splits a buffer off the front of a block, which must be in no index.
Address MemoryPool::split(BlockIterator block, std::size_t bytes) {
  auto& [start, front] = *block;
  Block rest = front;
  front.state = State::live;
  front.buffer_bytes = bytes;
  ++buffers_;
  peak_bytes_ = std::max(peak_bytes_, live_bytes_ += bytes);
  if (const std::size_t used = block_bytes_for(bytes); used < front.bytes && !front.chunk->dedicated) {
    rest.bytes -= used;
    const auto remainder = blocks_.emplace_hint(std::next(block), start + used, rest);
    front.bytes = used;
    index(remainder);
  }
  return buffer_in(block);
}

void MemoryPool::quarantine(BlockIterator block) {
  block->second.state = State::quarantined;
  quarantined_.push_back(block);
  quarantined_bytes_ += block->second.bytes;
  const auto is_over_budget = [&] {
    if (watcher_ != nullptr) return quarantined_bytes_ > max_watched_bytes;
    return quarantined_bytes_ > max_quarantined_bytes || quarantined_.size() > max_quarantined_blocks;
  };
  while (is_over_budget()) retire_oldest_quarantined();
}

void MemoryPool::retire(BlockIterator block) {
  block->second.state = State::retired;
  retired_.push_back({block, current_claims()});
  retired_bytes_ += block->second.bytes;
}

void MemoryPool::retire_oldest_quarantined() {
  const BlockIterator oldest = quarantined_.front();
  retire(oldest);
  quarantined_.pop_front();
  quarantined_bytes_ -= oldest->second.bytes;
}

/// Advances the state of every block whose work is known to have finished.
void MemoryPool::collect() {
  const bool reserves = users_.size() == 1 && watcher_ == nullptr;
  // A later block has all the unexpired claims of an earlier one, so the search ends at the first block that must wait.
  for (; !retired_.empty(); retired_.pop_front()) {
    auto& [block, claims] = retired_.front();
    std::erase_if(claims, [](const Claim& claim) { return claim.expired(); });
    if (!claims.empty() && !reserves) break;
    retired_bytes_ -= block->second.bytes;
    make_available(block, claims.empty() ? Claim{} : claims.front());
  }
  has_retired_.store(!retired_.empty(), std::memory_order_relaxed);
  retired_at_last_poll_ = std::min(retired_at_last_poll_, retired_.size());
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
  while (!quarantined_.empty()) retire_oldest_quarantined();
  collect();
}

/// Frees a block that is in no index, or reserves it if there is a claim. Coalesces it with neighbours in the same
/// state.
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

MemoryPool::Backlog MemoryPool::backlog_for(std::size_t bytes) {
  if (!has_retired_.load(std::memory_order_relaxed)) return Backlog::small;
  const std::lock_guard lock(mutex_);
  const std::uint64_t limit = std::max<std::uint64_t>(usual_backlog_bytes, 2 * bytes);
  if (retired_bytes_ > limit) return Backlog::too_large;
  const bool has_grown = retired_.size() >= retired_at_last_poll_ + blocks_between_polls;
  return has_grown || retired_bytes_ > limit / 2 ? Backlog::worth_polling : Backlog::small;
}

void MemoryPool::poll_awaited() {
  for (const Ref<Timeline>& awaited : awaited_timelines()) awaited->poll();
  const std::lock_guard lock(mutex_);
  retired_at_last_poll_ = retired_.size();
}

/// Returns the timelines that a block or a deferred action is waiting for.
std::vector<Ref<Timeline>> MemoryPool::awaited_timelines() {
  const std::lock_guard lock(mutex_);
  std::vector<Ref<Timeline>> awaited;
  for (User& user : users_) {
    const auto has_claim_in = [&](const auto& list) {
      return !list.empty() && std::ranges::count(list.back().claims, &user, &Claim::user) != 0;
    };
    if (has_claim_in(retired_) || has_claim_in(deferred_) || !user.by_count.empty()) awaited.push_back(user.timeline);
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
       memory_bytes_, " bytes, of which this program's buffers hold ", live_bytes_,
       buffer_limit_ && bytes > buffer_limit_->bytes
           ? concat("; ", buffer_limit_->name, " limits one buffer to ", buffer_limit_->bytes, " bytes, so use several")
           : "");
}

}  // namespace weft::runtime
