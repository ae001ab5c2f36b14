// The code that Weft and nvcc both compile. Each workload gives a thread one number to compute.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <new>

#ifdef __CUDACC__
#define BENCH_DEVICE __device__
#else
#define BENCH_DEVICE
#endif

namespace bench {

using std::uint32_t;

BENCH_DEVICE constexpr uint32_t scramble(uint32_t x) {
  x = (x + 0x9e3779b9U) * 0x85ebca6bU;
  x = (x ^ x >> 15) * 0xc2b2ae35U;
  return x ^ x >> 13;
}

/// Coordinates are below this, so that squared distances fit in an `int`.
inline constexpr int world_size = 1 << 14;

struct alignas(16) Box {
  int min_x, min_y, max_x, max_y;
};

/// A node of a bounding volume hierarchy over points. A leaf's box is its point, and it has no children.
struct Node {
  Box box;
  int left, right;
};

BENCH_DEVICE inline uint32_t count_inside(const Node* nodes, int index, const Box& query) {
  const Node& node = nodes[index];
  if (node.box.min_x > query.max_x || node.box.max_x < query.min_x || node.box.min_y > query.max_y ||
      node.box.max_y < query.min_y)
    return 0;
  if (node.left < 0) return 1;
  return count_inside(nodes, node.left, query) + count_inside(nodes, node.right, query);
}

BENCH_DEVICE inline int squared_distance(const Box& box, int x, int y) {
  const int dx = x < box.min_x ? box.min_x - x : (x > box.max_x ? x - box.max_x : 0);
  const int dy = y < box.min_y ? box.min_y - y : (y > box.max_y ? y - box.max_y : 0);
  return dx * dx + dy * dy;
}

BENCH_DEVICE inline void find_nearest(const Node* nodes, const Node& node, int x, int y, int& best) {
  if (node.left < 0) {
    best = squared_distance(node.box, x, y);
    return;
  }
  const Node &left = nodes[node.left], &right = nodes[node.right];
  const int to_left = squared_distance(left.box, x, y), to_right = squared_distance(right.box, x, y);
  const bool left_first = to_left < to_right;
  if ((left_first ? to_left : to_right) < best) find_nearest(nodes, left_first ? left : right, x, y, best);
  if ((left_first ? to_right : to_left) < best) find_nearest(nodes, left_first ? right : left, x, y, best);
}

struct Operation {
  BENCH_DEVICE virtual uint32_t apply(uint32_t x) const = 0;
  uint32_t a = 0, b = 0;
};

template <uint32_t Kind> struct OperationOfKind final : Operation {
  BENCH_DEVICE uint32_t apply(uint32_t x) const override {
    for (uint32_t round = 0; round <= Kind % 3; ++round)
      x = Kind % 2 == 0 ? (x ^ x >> (Kind + 9)) * (a | 1) + b : (x + a) * (2 * Kind + 1) ^ (x >> (Kind + 3) | b);
    return x;
  }
};

/// Storage for any `Operation`.
struct alignas(Operation) Slot {
  unsigned char bytes[sizeof(Operation)];
};

inline constexpr uint32_t operation_kinds = 8, operation_count = 1 << 12;

template <uint32_t Kind = 0> BENCH_DEVICE Operation* construct_operation(Slot& slot, uint32_t kind) {
  if constexpr (Kind + 1 < operation_kinds)
    if (kind != Kind) return construct_operation<Kind + 1>(slot, kind);
  return new (&slot) OperationOfKind<Kind>;
}

BENCH_DEVICE inline void fill_slot(Slot* slots, uint32_t i) {
  Operation* const operation = construct_operation(slots[i], scramble(i) % operation_kinds);
  operation->a = scramble(3 * i + 1);
  operation->b = scramble(3 * i + 2);
}

struct Link {
  Link* next;
  uint32_t value;
};

enum class Workload : std::uint8_t { range_count, nearest_point, uniform_dispatch, divergent_dispatch, allocation };

struct Data {
  const Node* nodes;
  Slot* slots;
  uint32_t* results;
};

template <Workload Which> BENCH_DEVICE uint32_t compute(const Data& data, uint32_t thread) {
  const auto x = static_cast<int>(scramble(2 * thread) % world_size);
  const auto y = static_cast<int>(scramble(2 * thread + 1) % world_size);
  if constexpr (Which == Workload::range_count) {
    return count_inside(data.nodes, 0, {x, y, x + 200, y + 200});
  } else if constexpr (Which == Workload::nearest_point) {
    int best = INT32_MAX;
    find_nearest(data.nodes, data.nodes[0], x, y, best);
    return best;
  } else if constexpr (Which == Workload::allocation) {
    Link* list = nullptr;
    for (uint32_t k = 0; k < 4; ++k) {
      const uint32_t value = scramble(4 * thread + k);
      list = new (malloc(sizeof(Link) + value % 49)) Link{list, value};
    }
    uint32_t digest = 0;
    while (list != nullptr) {
      Link* const first = list;
      digest = digest * 31 + first->value;
      list = first->next;
      free(first);
    }
    return digest;
  } else {
    uint32_t value = thread;
    for (uint32_t step = 0; step < 1024; ++step) {
      const uint32_t choice = scramble(Which == Workload::uniform_dispatch ? thread / 256 * 1024 + step : value);
      value = reinterpret_cast<const Operation*>(data.slots + choice % operation_count)->apply(value);
    }
    return value;
  }
}

/// Calls `visit.template operator()<Which>()` for the given workload.
template <class Visit> void with_workload(Workload workload, const Visit& visit) {
  switch (workload) {
    case Workload::range_count: return visit.template operator()<Workload::range_count>();
    case Workload::nearest_point: return visit.template operator()<Workload::nearest_point>();
    case Workload::uniform_dispatch: return visit.template operator()<Workload::uniform_dispatch>();
    case Workload::divergent_dispatch: return visit.template operator()<Workload::divergent_dispatch>();
    case Workload::allocation: return visit.template operator()<Workload::allocation>();
  }
}

/// One launch and a wait. The number of threads is a multiple of each group size.
struct LanguageJob {
  Workload workload;
  Data data;
  uint32_t threads, group_size;
};

}  // namespace bench
