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

MemoryPool::MemoryPool(backend::Device& device, std::string name, std::uint64_t memory_bytes, std::size_t alignment)
    : device_(device),
      watcher_(device.buffer_watcher()),
      name_(std::move(name)),
      memory_bytes_(memory_bytes),
      alignment_(alignment) {}

void MemoryPool::attach(Ref<Timeline> timeline) {
  const std::lock_guard lock(mutex_);
  users_.push_back({std::move(timeline)});
}

void MemoryPool::detach(const Timeline& timeline) {
  std::unique_lock lock(mutex_);
  const auto user = std::ranges::find(users_, &timeline, [](const User& each) { return &*each.timeline; });
  user->timeline->note_finished(UINT64_MAX);
  const auto is_its = [&](const Claim& claim) { return claim.user == &*user; };
  for (Retired& retired : retired_) std::erase_if(retired.claims, is_its);
  for (Deferred& deferred : deferred_) std::erase_if(deferred.claims, is_its);
  collect();
  users_.erase(user);
  lock.unlock();
  run_deferred();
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
  return round_up(bytes + 1 + (watcher_ != nullptr ? backend::BufferWatcher::gap_bytes : 0), alignment_);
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
  run_deferred();
  release_empty_chunks(0);
  if (const auto address = grow(bytes, 0)) return *address;
  fail_exhausted(bytes);
}

void MemoryPool::deallocate(Address address) {
  const std::lock_guard lock(mutex_);
  const auto block = blocks_.find(address);
  if (block == blocks_.end() || block->second.state != State::live) return;
  block->second.is_orphan = block->second.holds != 0;
  if (block->second.is_orphan) return;
  if (watcher_ != nullptr) watcher_->destroyed(address);
  retired_.push_back({block, current_claims()});
  block->second.state = State::retired;
  retired_bytes_ += block->second.bytes;
  live_bytes_ -= block->second.buffer_bytes;
  --buffers_;
  collect();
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
  const auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin()) return 0;
  auto& [start, block] = *std::prev(after);
  if (block.state != State::live || address - start > block.buffer_bytes) return 0;
  ++block.holds;
  return start;
}

void MemoryPool::let_go(Address start) {
  std::unique_lock lock(mutex_);
  Block& block = blocks_.at(start);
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
  const auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin()) return {};
  const auto& [start, block] = *std::prev(after);
  const std::size_t offset = address - start;
  if (offset >= block.bytes) return {};
  if (block.state != State::live || block.is_orphan) return {Location::Kind::destroyed};
  if (offset > block.buffer_bytes) return {Location::Kind::past_buffer};
  return {Location::Kind::buffer, block.buffer_bytes - offset, offset};
}

void MemoryPool::trim() {
  run_deferred();
  release_empty_chunks(memory_bytes_ / 8);
}

void MemoryPool::trim_to(std::uint64_t bytes_to_keep) {
  for (const Ref<Timeline>& awaited : awaited_timelines()) awaited->poll();
  if (bytes_to_keep < memory_bytes_ / 8) end_quarantine();
  run_deferred();
  release_empty_chunks(bytes_to_keep);
}

memory_statistics MemoryPool::statistics() {
  const std::lock_guard lock(mutex_);
  memory_statistics found{buffers_, live_bytes_, peak_bytes_, 0};
  for (const auto& [start, chunk] : chunks_) found.pool_bytes += chunk.bytes;
  return found;
}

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
  ++buffers_;
  peak_bytes_ = std::max(peak_bytes_, live_bytes_ += bytes);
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
       memory_bytes_, " bytes, of which this program's buffers hold ", live_bytes_);
}

}  // namespace weft::runtime
