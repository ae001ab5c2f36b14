#include "runtime/memory/unified_pages.hpp"

#include "runtime/os/system.hpp"

#include <numeric>

namespace weft::runtime {
namespace {

using Use = UnifiedPages::Use;

/// The largest page of any host. No page holds both a chunk's usable range and something else.
constexpr std::size_t chunk_alignment = 64 << 10;
/// The page size of GPUs.
constexpr std::size_t chunk_granularity = std::size_t{2} << 20;
constexpr std::size_t first_slab_chunk_bytes = std::size_t{4} << 20, max_shared_chunk_bytes = std::size_t{256} << 20;

/// Returns the size of the smallest chunk that has some usable bytes, wherever it starts.
std::size_t chunk_bytes_for(std::size_t bytes) {
  return round_up(round_up(bytes, chunk_alignment) + chunk_alignment, chunk_granularity);
}

}  // namespace

Run* UnifiedPages::carve(Request request) {
  if (request.use == Use::one_block && are_chunks_scarce()) request.use = Use::blocks;
  const auto fit = free_by_fit_.lower_bound({request.use, request.bytes, 0});
  if (fit == free_by_fit_.end()) return nullptr;
  const auto [use, bytes, start] = *fit;
  if (use != request.use || (use == Use::one_block && bytes > chunk_bytes_for(request.bytes + request.bytes / 4)))
    return nullptr;

  if (spare_runs_ == nullptr) spare_runs_ = &runs_.emplace_back();
  Chunk& chunk = chunk_at(start);
  const std::size_t used = use == Use::one_block ? bytes : request.bytes;
  if (used < bytes) add_free(chunk, start + used, bytes - used);
  remove_free(chunk, start, bytes);
  Run& run = *std::exchange(spare_runs_, spare_runs_->next);
  run.start = start;
  run.bytes = used;
  peak_run_bytes_ = std::max(peak_run_bytes_, run_bytes_ += used);
  return &run;
}

void UnifiedPages::give_back(Run& run) {
  const std::lock_guard lock(mutex_);
  Address start = run.start, end = start + run.bytes;
  map_.set(start, run.bytes, &unused_);
  run_bytes_ -= run.bytes;
  run.block = run.bytes = 0;
  run.slot_bytes.store(0, std::memory_order_relaxed);
  run.slots.reset();
  run.next = std::exchange(spare_runs_, &run);

  Chunk& chunk = chunk_at(start);
  if (const auto after = free_by_start_.find(end);
      after != free_by_start_.end() && end != chunk.usable.start + chunk.usable.bytes) {
    end += after->second;
    remove_free(chunk, after->first, after->second);
  }
  if (const auto next = free_by_start_.lower_bound(start);
      next != free_by_start_.begin() && start != chunk.usable.start)
    if (const auto [before, bytes] = *std::prev(next); before + bytes == start)
      remove_free(chunk, start = before, bytes);
  add_free(chunk, start, end - start);
  if (empty_bytes_ > usual_spare_bytes()) has_surplus_ = true;
}

void UnifiedPages::add_free(Chunk& chunk, Address start, std::size_t bytes) {
  // Both indices change, or neither.
  std::map<Address, std::size_t> entry{{start, bytes}};
  free_by_fit_.emplace(chunk.use, bytes, start);
  free_by_start_.merge(entry);
  if (bytes != chunk.usable.bytes) return;
  chunk.emptied_at = ++clock_;
  empty_bytes_ += bytes;
}

void UnifiedPages::remove_free(Chunk& chunk, Address start, std::size_t bytes) {
  free_by_start_.erase(start);
  free_by_fit_.erase({chunk.use, bytes, start});
  if (std::exchange(chunk.emptied_at, 0) != 0) empty_bytes_ -= bytes;
}

bool UnifiedPages::grow(Request request) {
  if (!has_one_address_) return false;
  const auto [use, usual] = usual_chunk_for(request);
  try {
    if (add_chunk(use, usual)) return true;
  } catch (const error& problem) {
    if (problem.code() != errc::out_of_memory) throw;  // A smaller chunk may be within the driver's limit.
  }
  trim_to(0);
  return has_one_address_ && add_chunk(use, chunk_bytes_for(request.bytes));
}

UnifiedPages::Request UnifiedPages::usual_chunk_for(Request request) {
  const std::lock_guard lock(mutex_);
  const std::size_t least = chunk_bytes_for(request.bytes);
  if (request.use == Use::one_block && !are_chunks_scarce()) return {request.use, least};
  // Drivers limit the number of allocations, so chunks grow with the pool.
  const Use use = request.use == Use::slabs ? Use::slabs : Use::blocks;
  const std::size_t first = use == Use::slabs ? first_slab_chunk_bytes : MemoryPool::chunk_bytes;
  const std::size_t share = round_up(bytes_by_use_[static_cast<int>(use)] / 4, chunk_granularity);
  return {use, std::max({least, first, are_chunks_scarce() ? share : std::min(share, max_shared_chunk_bytes)})};
}

bool UnifiedPages::add_chunk(Use use, std::size_t bytes) {
  std::unique_lock lock(mutex_);
  // Some drivers would swap until the process is killed.
  if (std::accumulate(bytes_by_use_.begin(), bytes_by_use_.end(), std::uint64_t{bytes}) > os::usable_memory_bytes())
    return false;
  lock.unlock();
  const backend::IfSupported<backend::Unified> made = device_.allocate_unified(bytes, use == Use::one_block);
  if (made && made->device == 0) return false;
  if (!made || made->device != address_of(made->host) || made->device + bytes > PageMap<Run>::limit) {
    if (made) device_.free_unified(made->device, bytes);
    has_one_address_ = false;
    has_grown_ = true;
    return false;
  }

  const Address start = round_up(made->device, chunk_alignment);
  const backend::Span usable{start, (made->device + bytes - start) / chunk_alignment * chunk_alignment};
  buffers_.bounds().cover(start, usable.bytes);
  lock.lock();
  try {
    map_.prepare(start, usable.bytes);
  } catch (const std::bad_alloc&) {
    lock.unlock();
    device_.free_unified(made->device, bytes);
    return false;
  }
  Chunk& chunk = chunks_.emplace(start, Chunk{usable, {made->device, bytes}, use}).first->second;
  bytes_by_use_[static_cast<int>(use)] += bytes;
  map_.set(start, usable.bytes, &unused_);
  add_free(chunk, start, usable.bytes);
  return has_grown_ = true;
}

std::uint64_t UnifiedPages::usual_spare_bytes() const {
  return std::min(std::min(memory_bytes_, os::usable_memory_bytes()) / 8,
                  2 * (peak_run_bytes_ + MemoryPool::chunk_bytes));
}

void UnifiedPages::trim_to(std::uint64_t bytes_to_keep) {
  while (const std::optional<backend::Span> chunk = take_oldest_empty_chunk(bytes_to_keep))
    buffers_.after_submitted_work([this, freed = *chunk] { device_.free_unified(freed.start, freed.bytes); });
}

std::optional<backend::Span> UnifiedPages::take_oldest_empty_chunk(std::uint64_t bytes_to_keep) {
  const std::lock_guard lock(mutex_);
  if (empty_bytes_ <= std::min(bytes_to_keep, usual_spare_bytes())) {
    has_surplus_ = false;
    return std::nullopt;
  }
  const auto oldest = std::ranges::min_element(chunks_, {}, [](const auto& entry) {
    return entry.second.emptied_at == 0 ? UINT64_MAX : entry.second.emptied_at;
  });
  Chunk& chunk = oldest->second;
  const backend::Span allocated = chunk.allocated;
  remove_free(chunk, chunk.usable.start, chunk.usable.bytes);
  map_.set(chunk.usable.start, chunk.usable.bytes, nullptr);
  bytes_by_use_[static_cast<int>(chunk.use)] -= allocated.bytes;
  chunks_.erase(oldest);
  return allocated;
}

std::vector<backend::Span> UnifiedPages::chunk_ranges() const {
  std::vector<backend::Span> ranges;
  ranges.reserve(chunks_.size());
  for (const auto& [start, chunk] : chunks_) ranges.push_back(chunk.usable);
  return ranges;
}

}  // namespace weft::runtime
