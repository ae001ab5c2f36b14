// Exchanges among several cards of one vendor, whose own library knows the links between them.
#pragma once

#include <weft/contract/exchange.hpp>

namespace weft::runtime {

/// Returns false, having done nothing, unless the queues are on different cards that NCCL or RCCL can connect.
bool exchange_by_vendor(const detail::abi::exchange& described);

}  // namespace weft::runtime
