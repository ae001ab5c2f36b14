#include "runtime/cuda_api/objects.hpp"

#include "runtime/core/leaked.hpp"

#include <map>
#include <tuple>

namespace weft::runtime::cuda_api {
namespace {

struct Objects {
  /// Two cards may give the same number to a texture, so the device is part of the key.
  using Table = std::map<std::tuple<ObjectKind, std::uint64_t, Context*>, std::shared_ptr<void>>;

  /// Prefers the current device's object.
  Table::iterator find(ObjectKind kind, std::uint64_t handle) {
    if (const auto own = table.find({kind, handle, &current_context()}); own != table.end()) return own;
    const auto any = table.lower_bound({kind, handle, nullptr});
    const bool matches = any != table.end() && std::get<0>(any->first) == kind && std::get<1>(any->first) == handle;
    return matches ? any : table.end();
  }

  std::mutex mutex;
  Table table;
};

}  // namespace

void add_object(ObjectKind kind, std::uint64_t handle, Context& context, std::shared_ptr<void> owner) {
  auto& objects = leaked<Objects>();
  const std::lock_guard lock(objects.mutex);
  objects.table[{kind, handle, &context}] = std::move(owner);
}

bool has_object(ObjectKind kind, std::uint64_t handle) {
  auto& objects = leaked<Objects>();
  const std::lock_guard lock(objects.mutex);
  return objects.find(kind, handle) != objects.table.end();
}

void remove_object(ObjectKind kind, std::uint64_t handle) {
  if (handle == 0) return;
  auto& objects = leaked<Objects>();
  std::unique_lock lock(objects.mutex);
  const auto found = objects.find(kind, handle);
  require(found != objects.table.end());
  const auto removed = objects.table.extract(found);
  lock.unlock();
  std::get<Context*>(removed.key())->synchronise();
}

void remove_objects_of(Context& context) {
  auto& objects = leaked<Objects>();
  const std::lock_guard lock(objects.mutex);
  std::erase_if(objects.table, [&](const auto& each) { return std::get<Context*>(each.first) == &context; });
}

}  // namespace weft::runtime::cuda_api
