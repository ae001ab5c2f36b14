#include "runtime/backends/check/accesses.hpp"

#include "runtime/backends/check/launch.hpp"
#include "runtime/backends/check/ordering.hpp"
#include "runtime/core/message.hpp"
#include "runtime/launch/kernel.hpp"
#include "runtime/os/system.hpp"

#include <cstring>

namespace weft::runtime::check {
namespace {

using SiteKind = image::CheckSite::Kind;

/// A polling thread yields after this many reads, since it may be waiting for another thread.
constexpr std::uint32_t polls_between_yields = 32;
/// This many consecutive accesses to one address count as polling, even if they are neither atomic nor volatile.
constexpr std::uint32_t repeats_for_polling = 1024;
/// How far past an object an access is still attributed to it. Less than the gaps that the compiler leaves.
constexpr std::uint64_t variable_slack = 31, shared_slack = 4095;
constexpr Address null_page_bytes = 1 << 16;

std::string count_of_bytes(std::uint64_t bytes) { return concat(bytes, bytes == 1 ? " byte" : " bytes"); }

class Checker {
 public:
  /// Finds the accessed object, and checks its bounds, lifetime, alignment and constness.
  Checker(Thread& thread, const Access& access)
      : thread_(thread),
        launch_(thread.group->launch),
        access_(access),
        site_(launch_.program.sites[access.site]),
        kind_(site_.kind == SiteKind::atomic_update ? AccessKind::atomic_write : static_cast<AccessKind>(site_.kind)) {
    if (!find(access.origin, false) && !find(access.address, true) && !find_on_host()) report_stray();
    offset_ = access.address - object_.start;
    if (object_.kind == Object::Kind::destroyed_buffer || object_.kind == Object::Kind::freed_block ||
        offset_ > object_.bytes || access.bytes > object_.bytes - offset_ ||
        (access.address & (site_.alignment - 1)) != 0 || (object_.kind == Object::Kind::constant && writes()))
      report_misplaced();
  }

  bool is_shared_by_threads() const { return object_.history != nullptr; }
  bool reads() const { return !writes() || site_.kind == SiteKind::atomic_update; }
  bool writes() const { return kind_ == AccessKind::write || kind_ == AccessKind::atomic_write; }
  std::span<std::uint8_t> written() const { return {object_.written + offset_, access_.bytes}; }

  void check_races() const {
    const bool is_atomic = kind_ >= AccessKind::atomic_read, in_buffer = object_.is_global();
    if (is_atomic && reads()) on_atomic_read(thread_, site_, access_.address);
    const Group& group = *thread_.group;
    const auto& calls = thread_.stack->calls;
    const std::uint32_t blamed = site_.in_library && !calls.empty() ? calls.back().blamed : access_.site;
    const AccessContext access_context{.stamp = {group.number, group.time, blamed, thread_.rank, site_.scope},
                                       .kind = kind_,
                                       .subgroup_shift = launch_.subgroup_shift,
                                       .group_barrier = group.barrier_time,
                                       .subgroup_barrier = group.subgroup_barrier_time(thread_),
                                       .known = thread_.clocks.known,
                                       .sees_other_groups = in_buffer};
    if (const auto conflict = object_.history->add(access_context, object_.history_offset + offset_, access_.bytes))
      report_race(*conflict);
    if (launch_.journal != nullptr && in_buffer && writes())
      launch_.journal->before_write(object_, access_.address, access_.bytes);
    if (launch_.deadlocks.is_watching())
      launch_.deadlocks.before_access(object_, access_.address, access_.bytes, writes());
    if (is_atomic && writes()) on_atomic_write(thread_, site_, access_.address, in_buffer);
  }

  /// Throws unless every byte has been written or, if `every` is false, at least one.
  void require_written(bool every) const {
    if (site_.updates_bits && object_.kind == Object::Kind::block) return;
    const std::span<std::uint8_t> shadow = written();
    const auto first = std::ranges::find(shadow, 0);
    if (first != shadow.end() && (every || std::ranges::find(shadow, 1) == shadow.end()))
      report_unwritten(offset_ + (first - shadow.begin()));
  }

 private:
  bool find(Address address, bool with_slack) {
    if (const Stack& stack = *thread_.stack; stack.holds(address)) {
      const auto variable =
          std::find_if(stack.variables.rbegin(), stack.variables.rend(), [&](const Stack::Variable& each) {
            return address - each.start <= each.bytes + (with_slack ? variable_slack : 0);
          });
      if (variable == stack.variables.rend()) return false;
      object_ = {variable->start, variable->bytes, Object::Kind::variable,
                 launch_.program.texts[variable->name].c_str()};
      return true;
    }
    const Object* found = thread_.group->shared_at_or_before(address);
    if (found == nullptr) {
      found = launch_.object_at(address, access_.site, with_slack);
    } else if (!found->contains(address, with_slack ? shared_slack : 0)) {
      return false;
    }
    if (found != nullptr) object_ = *found;
    return found != nullptr;
  }

  /// A kernel with `image::HostAccess` may use the host's own memory, whose objects and their bounds are unknown.
  bool find_on_host() {
    if (!kernel_numbered(launch_.request.context.kernel)->kernel.host_access.is_enabled ||
        thread_.stack->holds(access_.address) || !os::is_mapped(access_.address))
      return false;
    object_ = {access_.address, access_.bytes, Object::Kind::variable, "the host's memory"};
    return true;
  }

  std::string subject() const {
    return concat(describe_access(kind_), " of ", count_of_bytes(access_.bytes), " at ",
                  location_of(thread_, access_.site));
  }

  std::string byte_of_object(std::uint64_t offset) const {
    return concat("byte ", static_cast<std::int64_t>(offset), " of ", object_.name);
  }

  const char* space() const {
    constexpr const char* names[] = {"private", "constant", "shared", "global", "global", "heap", "heap"};
    return names[static_cast<int>(object_.kind)];
  }

  [[noreturn, gnu::cold]] void report_stray() const {
    if (access_.origin < null_page_bytes)
      throw Finding{concat("out of bounds: ", subject(), " follows a null pointer")};
    if (thread_.stack->holds(access_.address))
      throw Finding{concat("use after free: ", subject(),
                           " is in a variable whose function has returned, or far out of another's bounds")};
    throw Finding{concat("out of bounds: ", subject(), " is in no buffer, and in no variable of this thread or group")};
  }

  [[noreturn, gnu::cold]] void report_misplaced() const {
    const std::string where = concat(subject(), " is at ", byte_of_object(offset_));
    if (object_.kind == Object::Kind::destroyed_buffer)
      throw Finding{concat("use after free: ", where, " that was destroyed before the launch")};
    if (object_.kind == Object::Kind::freed_block) throw Finding{concat("use after free: ", where)};
    if (offset_ > object_.bytes || access_.bytes > object_.bytes - offset_)
      throw Finding{
          concat("out of bounds in ", space(), " memory: ", where, ", which has ", count_of_bytes(object_.bytes))};
    if (access_.address % site_.alignment != 0)
      throw Finding{
          concat("misaligned in ", space(), " memory: ", where, ", and needs an alignment of ", site_.alignment)};
    throw Finding{concat("write to constant memory: ", where)};
  }

  [[noreturn, gnu::cold]] void report_unwritten(std::uint64_t offset) const {
    throw Finding{concat("unwritten ", space(), " memory: ", subject(), " takes ", byte_of_object(offset),
                         ", which nothing has written"),
                  Finding::Kind::unwritten};
  }

  [[noreturn, gnu::cold]] void report_race(const History::Conflict& earlier) const {
    const auto [x, y, z] = launch_.id_of(earlier.stamp.group);
    const bool both_atomic = kind_ >= AccessKind::atomic_read && earlier.kind >= AccessKind::atomic_read;
    throw Finding{concat("data race in ", space(), " memory", both_atomic ? ", since a scope is too narrow" : "",
                         ", at ", byte_of_object(offset_), ": ", describe_access(earlier.kind), " at ",
                         launch_.program.texts[launch_.program.sites[earlier.stamp.site].position], " by thread ",
                         coordinates(earlier.stamp.rank, thread_.group_size), " of group (", x, ", ", y, ", ", z,
                         ") is not ordered with ", subject()),
                  Finding::Kind::race};
  }

  Thread& thread_;
  Launch& launch_;
  const Access& access_;
  const image::CheckSite& site_;
  const AccessKind kind_;
  Object object_;
  std::uint64_t offset_ = 0;
};

}  // namespace

void check_access(Thread& thread, const Access& access) {
  if (access.bytes == 0) return;
  const Checker checker(thread, access);
  if (!checker.is_shared_by_threads()) return;
  thread.repeats = std::exchange(thread.last_address, access.address) == access.address ? thread.repeats + 1 : 0;
  const bool polls = thread.group->launch.program.sites[access.site].polls ||
                     (thread.repeats >= repeats_for_polling && checker.reads());
  if (polls && ++thread.polls % polls_between_yields == 0) thread.group->yield(thread, access.site);
  checker.check_races();
  if (checker.reads()) checker.require_written(true);
  if (checker.writes()) std::ranges::fill(checker.written(), 1);
}

void check_copy(Thread& thread, const Access& from, const std::optional<Access>& to) {
  if (from.bytes == 0) return;
  const Checker source(thread, from);
  if (source.is_shared_by_threads()) {
    source.check_races();
    source.require_written(thread.group->launch.program.sites[from.site].has_no_padding);
  }
  if (!to) return;
  const Checker destination(thread, *to);
  if (!destination.is_shared_by_threads()) return;
  destination.check_races();
  if (source.is_shared_by_threads()) {
    std::memmove(destination.written().data(), source.written().data(), from.bytes);
  } else {
    std::ranges::fill(destination.written(), 1);
  }
}

}  // namespace weft::runtime::check
