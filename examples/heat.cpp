// Heat spreads through a cube that is cut into slabs, one for each MPI rank and its device:
//
//     mpirun -n 4 heat [side] [steps]
//
// Each step swaps the slabs' outer planes while a second queue computes the inner ones.
#include <weft/weft.hpp>

#include <mpi.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numbers>
#include <string>

namespace {

constexpr float rate = 0.125f;

/// Ranks on one machine take its best target's devices in turn, unless WEFT_DEVICE names one.
weft::device own_device() {
  const weft::device best;
  if (const char* named = std::getenv("WEFT_DEVICE"); named != nullptr && *named != '\0') return best;
  MPI_Comm machine = MPI_COMM_NULL;
  int rank = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &rank);
  MPI_Comm_free(&machine);
  std::vector<weft::device> alike = weft::devices();
  std::erase_if(alike, [&](const weft::device& each) { return each.target() != best.target(); });
  return alike[rank % alike.size()];
}

/// Whether MPI can be given the device's addresses. HEAT_STAGING=1 says that it cannot.
bool mpi_reaches(const weft::device& device) {
  if (std::getenv("HEAT_STAGING") != nullptr) return false;
#ifdef MPIX_CUDA_AWARE_SUPPORT
  if (device.target() == weft::target::cuda) return MPIX_Query_cuda_support() != 0;
#endif
#ifdef MPIX_ROCM_AWARE_SUPPORT
  if (device.target() == weft::target::rocm) return MPIX_Query_rocm_support() != 0;
#endif
  return device.target() == weft::target::cpu;
}

/// The cube's lowest mode, which keeps its shape and only fades.
double mode(std::size_t index, std::size_t side) { return std::sin(std::numbers::pi * index / (side + 1)); }

/// Planes 1 to `depth` are its own. Around them is a layer of the neighbours' cells, or of zeros.
class Slab {
 public:
  Slab(std::size_t side, int rank, int ranks)
      : side_(side),
        first_(side * rank / ranks),
        depth_(side * (rank + 1) / ranks - first_),
        below_(rank == 0 ? MPI_PROC_NULL : rank - 1),
        above_(rank == ranks - 1 ? MPI_PROC_NULL : rank + 1) {
    std::vector<float> start((depth_ + 2) * plane_);
    for_own_cells([&](std::size_t cell, double shape) { start[cell] = static_cast<float>(shape); });
    now_ = weft::buffer(edges_, start);
    next_ = weft::buffer(edges_, start);
  }

  void step() {
    inside_.wait(edges_.record());
    if (depth_ > 2) diffuse(inside_, 2, depth_ - 2);
    pass(1, below_, depth_ + 1, above_);
    pass(depth_, above_, 0, below_);
    diffuse(edges_, 1, 1);
    if (depth_ > 1) diffuse(edges_, depth_, 1);
    edges_.wait(inside_.record());
    std::swap(now_, next_);
  }

  /// The largest error against the exact answer, and a sum of the cells' bits that does not depend on the cut.
  std::pair<double, std::uint64_t> check(int steps) const {
    const double faded = std::pow(1 - 6 * rate * (1 - std::cos(std::numbers::pi / (side_ + 1))), steps);
    const std::vector<float> cells = edges_.read(now_);
    std::pair<double, std::uint64_t> found;
    for_own_cells([&](std::size_t cell, double shape) {
      found.first = std::max(std::abs(cells[cell] - shape * faded), found.first);
      found.second += std::bit_cast<std::uint32_t>(cells[cell]) * (first_ * plane_ + cell);
    });
    return found;
  }

  std::string route() const { return edges_.device().name() + (is_direct_ ? ", directly" : ", staged"); }

 private:
  template <class Visit> void for_own_cells(const Visit& visit) const {
    for (std::size_t z = 1; z <= depth_; ++z)
      for (std::size_t y = 1; y <= side_; ++y)
        for (std::size_t x = 1; x <= side_; ++x)
          visit(z * plane_ + y * (side_ + 2) + x, mode(first_ + z, side_) * mode(y, side_) * mode(x, side_));
  }

  void diffuse(const weft::queue& q, std::size_t first, std::size_t count) {
    const std::size_t row = side_ + 2, plane = plane_;
    q.for_each({count, side_, side_},
               [=, in = now_.data(), out = next_.data()](std::size_t z, std::size_t y, std::size_t x) {
                 const std::size_t i = (first + z) * plane + (y + 1) * row + x + 1;
                 const float around = in[i - 1] + in[i + 1] + in[i - row] + in[i + row] + in[i - plane] + in[i + plane];
                 out[i] = in[i] + rate * (around - 6 * in[i]);
               });
  }

  /// Sends one plane, and receives another.
  void pass(std::size_t sent, int to, std::size_t received, int from) {
    const std::span<float> out = now_.span().subspan(sent * plane_, plane_),
                           in = now_.span().subspan(received * plane_, plane_);
    if (!is_direct_ && to != MPI_PROC_NULL) edges_.copy_async(out, outgoing_);
    edges_.wait();  // MPI knows nothing of queues.
    const int count = static_cast<int>(plane_);
    MPI_Sendrecv(is_direct_ ? out.data() : outgoing_.data(), count, MPI_FLOAT, to, 0,
                 is_direct_ ? in.data() : incoming_.data(), count, MPI_FLOAT, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    if (!is_direct_ && from != MPI_PROC_NULL) edges_.copy_async(incoming_, in);
  }

  std::size_t side_, first_, depth_, plane_ = (side_ + 2) * (side_ + 2);
  int below_, above_;
  weft::queue edges_{own_device()}, inside_{edges_.device()};
  bool is_direct_ = mpi_reaches(edges_.device());
  weft::buffer<float> now_, next_;
  weft::pinned_buffer<float> outgoing_{edges_, plane_}, incoming_{edges_, plane_};
};

int number_from(const char* text, int least, int most) {
  char* end = nullptr;
  const long number = std::strtol(text, &end, 10);
  if (*text == '\0' || *end != '\0' || number < least || number > most)
    throw std::invalid_argument("'" + std::string(text) + "' is no number from " + std::to_string(least) + " to " +
                                std::to_string(most) + "; usage: heat [side] [steps]");
  return static_cast<int>(number);
}

bool run(int argc, char** argv) {
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int side = number_from(argc > 1 ? argv[1] : "128", ranks, 1 << 15),
            steps = number_from(argc > 2 ? argv[2] : "200", 0, 1 << 30);
  Slab slab(side, rank, ranks);
  for (int step = 0; step < steps; ++step) slab.step();

  auto [error, checksum] = slab.check(steps);
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &checksum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0)
    std::printf("%d ranks on %s\nlargest error %.2g, checksum %016llx\n", ranks, slab.route().c_str(), error,
                static_cast<unsigned long long>(checksum));
  return error < 1e-4;
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  const bool is_right = run(argc, argv);
  MPI_Finalize();
  return is_right ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "heat: %s\n", failure.what());
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
