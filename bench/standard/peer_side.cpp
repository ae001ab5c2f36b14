#include "peer_library.hpp"
#include "standard/sides.hpp"

namespace bench {

std::optional<Side> peer_side(const weft::queue& q) {
  const std::optional<PeerLibrary> peer = PeerLibrary::open(q, "TBB", "CUB");
  if (!peer) return {};
  return Side{peer->name, peer->q, peer->function<Job>("bench_peer_submit"), peer->function<>("bench_peer_wait"),
              peer->ways<Job>()};
}

}  // namespace bench
