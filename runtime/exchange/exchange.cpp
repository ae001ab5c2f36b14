#include "runtime/exchange/exchange.hpp"

#include "runtime/core/leaked.hpp"
#include "runtime/core/message.hpp"
#include "runtime/core/queue.hpp"
#include "runtime/exchange/nccl.hpp"
#include "runtime/os/driver_library.hpp"
#include "runtime/os/driver_lifetime.hpp"

#include <set>

namespace weft::runtime {
namespace {

using detail::abi::exchange;
using nccl::Result;

Queue& queue_of(const exchange::member& member) { return *reinterpret_cast<Queue*>(member.queue); }

/// A communicator for each of some cards, in order. It has none if the cards cannot be connected.
struct Team {
  nccl::Library library;
  std::vector<nccl::Communicator> communicators;
};

/// Teams are never destroyed, since connecting takes about a second.
struct Teams {
  /// Also held during an exchange. Cards that got two exchanges in different orders would wait for each other forever.
  std::mutex mutex;
  std::map<std::pair<target, std::vector<int>>, Team> by_cards;
};

Team connect(target kind, const std::vector<int>& ordinals) try {
  const DriverSetup setup;
  const DriverLibrary file("the library for exchanges", kind == target::cuda ? "libnccl.so.2" : "librccl.so.1");
  Team team{{}, std::vector<nccl::Communicator>(ordinals.size())};
#define WEFT_BIND(member, symbol, ...) file.bind(team.library.member, #symbol);
  WEFT_NCCL_FUNCTIONS(WEFT_BIND)
#undef WEFT_BIND
  const Result result =
      team.library.connect(team.communicators.data(), static_cast<int>(ordinals.size()), ordinals.data());
  return result == Result::success ? team : Team();
} catch (const error&) {
  return {};
}

/// Integers with a sign wrap to the same bits as those without.
nccl::Type type_of(const exchange& described) {
  const bool is_wide = described.element_bytes == 8;
  if (described.number == detail::abi::number::floating) return is_wide ? nccl::Type::float64 : nccl::Type::float32;
  return is_wide ? nccl::Type::uint64 : nccl::Type::uint32;
}

Result submit_part(const Team& team, const exchange& described, std::size_t rank) {
  const exchange::member& own = described.members[rank];
  nccl::Communicator communicator = team.communicators[rank];
  const auto stream = static_cast<nccl::StreamHandle>(queue_of(own).timeline().stream().native().stream);
  const std::size_t bytes = described.count * described.element_bytes;
  switch (described.what) {
    case exchange::operation::broadcast:
      return team.library.broadcast(own.input, own.output, bytes, nccl::Type::uint8, static_cast<int>(described.root),
                                    communicator, stream);
    case exchange::operation::gather:
      return team.library.all_gather(own.input, own.output, bytes, nccl::Type::uint8, communicator, stream);
    default:
      return team.library.all_reduce(
          own.input, own.output, described.count, type_of(described),
          described.what == exchange::operation::sum ? nccl::Operator::sum : nccl::Operator::product, communicator,
          stream);
  }
}

}  // namespace

bool exchange_by_vendor(const exchange& described) {
  const std::span members(described.members, described.member_count);
  const target kind = queue_of(members.front()).device().info().target;
  if (kind != target::cuda && kind != target::rocm) return false;
  std::vector<int> ordinals;
  for (const exchange::member& member : members) {
    Queue& queue = queue_of(member);
    if (queue.device().info().target != kind) return false;
    queue.device().throw_if_lost();
    ordinals.push_back(static_cast<int>(reinterpret_cast<std::intptr_t>(queue.timeline().stream().native().device)));
  }
  if (std::set(ordinals.begin(), ordinals.end()).size() != ordinals.size()) return false;

  auto& teams = leaked<Teams>();
  const std::lock_guard lock(teams.mutex);
  const auto [known, is_new] = teams.by_cards.try_emplace({kind, ordinals});
  if (is_new) known->second = connect(kind, ordinals);
  const Team& team = known->second;
  if (team.communicators.empty()) return false;

  Result result = team.library.start_group();
  if (result == Result::success) {
    for (std::size_t rank = 0; rank < members.size() && result == Result::success; ++rank)
      result = submit_part(team, described, rank);
    if (const Result ended = team.library.end_group(); result == Result::success) result = ended;
  }
  // The streams get the work only at the end of the group, and it must be there before a timeline counts it.
  for (const exchange::member& member : members) queue_of(member).timeline().submit([](backend::Stream& /*stream*/) {});
  if (result != Result::success)
    fail(errc::unsupported, kind == target::cuda ? "NCCL" : "RCCL", " cannot exchange among ", members.size(),
         " devices: ", team.library.error_string(result));
  return true;
}

}  // namespace weft::runtime
