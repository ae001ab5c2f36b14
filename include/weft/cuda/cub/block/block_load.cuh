// Moves a block's items between memory, threads and arrangements. In the blocked arrangement each thread has
// consecutive items, and in the striped one consecutive threads have.
#pragma once
#pragma GCC system_header

#include "../util_type.cuh"

namespace cub {

template <class Iterator, class T, int Items>
void LoadDirectBlocked(int rank, Iterator from, T (&items)[Items], int valid = INT_MAX) {
  for (int i = 0; i < Items; ++i)
    if (rank * Items + i < valid) items[i] = from[rank * Items + i];
}
template <int Threads, class Iterator, class T, int Items>
void LoadDirectStriped(int rank, Iterator from, T (&items)[Items], int valid = INT_MAX) {
  for (int i = 0; i < Items; ++i)
    if (i * Threads + rank < valid) items[i] = from[i * Threads + rank];
}
template <class Iterator, class T, int Items>
void StoreDirectBlocked(int rank, Iterator to, T (&items)[Items], int valid = INT_MAX) {
  for (int i = 0; i < Items; ++i)
    if (rank * Items + i < valid) to[rank * Items + i] = items[i];
}
template <int Threads, class Iterator, class T, int Items>
void StoreDirectStriped(int rank, Iterator to, T (&items)[Items], int valid = INT_MAX) {
  for (int i = 0; i < Items; ++i)
    if (i * Threads + rank < valid) to[i * Threads + rank] = items[i];
}

// All but the striped algorithm give the blocked arrangement, and differ only in speed.
enum BlockLoadAlgorithm {
  BLOCK_LOAD_DIRECT,
  BLOCK_LOAD_STRIPED,
  BLOCK_LOAD_VECTORIZE,
  BLOCK_LOAD_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED
};
enum BlockStoreAlgorithm {
  BLOCK_STORE_DIRECT,
  BLOCK_STORE_STRIPED,
  BLOCK_STORE_VECTORIZE,
  BLOCK_STORE_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED
};

template <class T, int X, int Items, BlockLoadAlgorithm Algorithm = BLOCK_LOAD_DIRECT, int Y = 1, int Z = 1, int = 0>
struct BlockLoad {
  struct TempStorage {};
  BlockLoad() = default;
  explicit BlockLoad(TempStorage& /*storage*/) {}

  template <class Iterator> void Load(Iterator from, T (&items)[Items], int valid = INT_MAX) {
    const int rank = weft::detail::cuda::thread_rank();
    Algorithm == BLOCK_LOAD_STRIPED ? LoadDirectStriped<X * Y * Z>(rank, from, items, valid)
                                    : LoadDirectBlocked(rank, from, items, valid);
  }
  template <class Iterator, class Default> void Load(Iterator from, T (&items)[Items], int valid, Default beyond) {
    for (T& item : items) item = beyond;
    Load(from, items, valid);
  }
};

template <class T, int X, int Items, BlockStoreAlgorithm Algorithm = BLOCK_STORE_DIRECT, int Y = 1, int Z = 1, int = 0>
struct BlockStore {
  struct TempStorage {};
  BlockStore() = default;
  explicit BlockStore(TempStorage& /*storage*/) {}

  template <class Iterator> void Store(Iterator to, T (&items)[Items], int valid = INT_MAX) {
    const int rank = weft::detail::cuda::thread_rank();
    Algorithm == BLOCK_STORE_STRIPED ? StoreDirectStriped<X * Y * Z>(rank, to, items, valid)
                                     : StoreDirectBlocked(rank, to, items, valid);
  }
};

template <class T, int X, int Items, bool = false, int Y = 1, int Z = 1, int = 0> class BlockExchange {
 public:
  struct TempStorage : Uninitialized<T[X * Y * Z * Items]> {};
  explicit BlockExchange(TempStorage& storage) : slots_(storage.Alias()) {}

  template <class Out> void BlockedToStriped(T (&in)[Items], Out (&out)[Items]) {
    StoreDirectBlocked(rank_, slots_, in);
    __syncthreads();
    LoadDirectStriped<X * Y * Z>(rank_, slots_, out);
  }
  template <class Out> void StripedToBlocked(T (&in)[Items], Out (&out)[Items]) {
    StoreDirectStriped<X * Y * Z>(rank_, slots_, in);
    __syncthreads();
    LoadDirectBlocked(rank_, slots_, out);
  }
  template <class Rank> void ScatterToBlocked(T (&items)[Items], Rank (&ranks)[Items]) {
    for (int i = 0; i < Items; ++i) slots_[ranks[i]] = items[i];
    __syncthreads();
    LoadDirectBlocked(rank_, slots_, items);
  }
  template <class Rank> void ScatterToStriped(T (&items)[Items], Rank (&ranks)[Items]) {
    for (int i = 0; i < Items; ++i) slots_[ranks[i]] = items[i];
    __syncthreads();
    LoadDirectStriped<X * Y * Z>(rank_, slots_, items);
  }
  void BlockedToStriped(T (&items)[Items]) { BlockedToStriped(items, items); }
  void StripedToBlocked(T (&items)[Items]) { StripedToBlocked(items, items); }

 private:
  T* slots_;
  int rank_ = weft::detail::cuda::thread_rank();
};

template <class T, int X, int Y = 1, int Z = 1, int = 0> class BlockAdjacentDifference {
 public:
  struct TempStorage : Uninitialized<T[X * Y * Z]> {};
  explicit BlockAdjacentDifference(TempStorage& storage) : edges_(storage.Alias()) {}

  /// The block's first item stays as it is, unless an item is given to go before it.
  template <int Items, class Out, class Op, class... Outside>
  void SubtractLeft(T (&in)[Items], Out (&out)[Items], Op op, Outside... before) {
    subtract<-1>(in, out, op, before...);
  }
  template <int Items, class Out, class Op, class... Outside>
  void SubtractRight(T (&in)[Items], Out (&out)[Items], Op op, Outside... after) {
    subtract<1>(in, out, op, after...);
  }

 private:
  template <int Side, int Items, class Out, class Op, class... Outside>
  void subtract(T (&in)[Items], Out (&out)[Items], Op op, Outside... outside) {
    constexpr int edge = Side < 0 ? 0 : Items - 1, far = Items - 1 - edge;
    const int rank = weft::detail::cuda::thread_rank(), neighbour = rank + Side;
    edges_[rank] = in[far];
    __syncthreads();
    for (int i = far; i != edge; i += Side) out[i] = op(in[i], in[i + Side]);
    if (neighbour >= 0 && neighbour < X * Y * Z) {
      out[edge] = op(in[edge], edges_[neighbour]);
    } else if constexpr (sizeof...(Outside) != 0) {
      out[edge] = op(in[edge], outside...);
    } else {
      out[edge] = in[edge];
    }
  }

  T* edges_;
};

}  // namespace cub
