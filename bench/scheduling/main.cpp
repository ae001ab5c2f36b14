// Page-locked transfers beside cudaMemcpyAsync, their overlap with kernels, and replaying a graph beside launching.
#include <weft/weft.hpp>

#include "peer_library.hpp"
#include "scheduling/transfer.hpp"
#include "time_in_turn.hpp"

#include <algorithm>
#include <cstdio>
#include <functional>
#include <random>

namespace bench {
namespace {

void require(bool is_right) {
  if (!is_right) throw std::runtime_error("a result is wrong");
}

void transfers(const weft::queue& q, std::size_t bytes) {
  const std::size_t count = bytes / sizeof(unsigned);
  weft::pinned_buffer<unsigned> in(q, count), out(q, count);
  weft::buffer<unsigned> data(q, count), moved(q, count);
  std::ranges::generate(in, std::mt19937(1));
  std::vector<unsigned> pageable(in.begin(), in.end());
  const auto within_device = [&] {
    q.copy_async(data, moved);
    q.wait();
  };
  std::vector<std::function<void()>> sides{[&] { q.copy(in, data); }, [&] { q.copy(moved, out); }, within_device,
                                           [&] { q.copy(pageable, data); }};
  const auto peer = q.device().target() != weft::target::cpu ? PeerLibrary::open(q, "", "memcpy") : std::nullopt;
  if (peer)
    for (const auto kind : {Transfer::Kind::upload, Transfer::Kind::download, Transfer::Kind::on_device})
      sides.emplace_back([=, copy = peer->function<Transfer>("bench_peer_copy")] { copy({bytes, kind}); });
  const std::vector<double> seconds = time_in_turn(sides, true);
  require(std::ranges::equal(in, out));
  std::printf("%4zu MiB, GB/s: up %.1f, down %.1f, on the device %.1f, pageable up %.1f", bytes >> 20,
              bytes / seconds[0] / 1e9, bytes / seconds[1] / 1e9, bytes / seconds[2] / 1e9, bytes / seconds[3] / 1e9);
  if (peer)
    std::printf("; against cudaMemcpyAsync: up %.2f, down %.2f, on the device %.2f", seconds[4] / seconds[0],
                seconds[5] / seconds[1], seconds[6] / seconds[2]);
  std::puts("");
}

constexpr unsigned churn(unsigned value, unsigned turns) {
  for (unsigned turn = 0; turn < turns; ++turn) value = (value ^ value >> 7) * 0x9e3779b1U;
  return value;
}

/// Eight parts each go up, through a kernel, and down.
void overlap(const weft::queue& q, std::size_t part_size, unsigned turns) {
  constexpr std::size_t parts = 8;
  const weft::queue queues[] = {q, weft::queue(q.device()), weft::queue(q.device())};
  weft::pinned_buffer<unsigned> in(q, parts * part_size), out(q, parts * part_size);
  weft::buffer<unsigned> data(q, parts * part_size);
  std::ranges::generate(in, std::mt19937(2));
  const auto run = [&](std::size_t queue_count) {
    for (std::size_t part = 0; part < parts; ++part) {
      const weft::queue& own = queues[part % queue_count];
      const std::span piece = data.span().subspan(part * part_size, part_size);
      own.copy_async(in.span().subspan(part * part_size, part_size), piece);
      own.for_each(part_size, [=](std::size_t i) { piece[i] = churn(piece[i], turns); });
      own.copy_async(piece, out.span().subspan(part * part_size, part_size));
    }
    for (const weft::queue& each : queues) each.wait();
  };
  const std::vector<double> seconds = time_in_turn({[&] { run(1); }, [&] { run(3); }});
  for (std::size_t i = 0; i < in.size(); i += 4099) require(out[i] == churn(in[i], turns));
  std::printf("Copies around kernels, ms: one queue %.2f, three %.2f, %.2f times as fast\n", seconds[0] * 1e3,
              seconds[1] * 1e3, seconds[0] / seconds[1]);
}

void replay(const weft::queue& q) {
  constexpr unsigned kernels = 100, size = 1024, batch = 10;
  weft::buffer counts(q, std::vector<unsigned>(size));
  const auto launch_all = [&] {
    for (unsigned i = 0; i < kernels; ++i) q.for_each(size, [counts = counts.data()](std::size_t j) { ++counts[j]; });
  };
  const weft::graph recorded(q, launch_all);
  const auto in_batch = [&](const std::function<void()>& submit) {
    return [&q, submit] {
      for (unsigned i = 0; i < batch; ++i) {
        submit();
        q.wait();
      }
    };
  };
  const std::vector<double> seconds = time_in_turn({in_batch(launch_all), in_batch([&] { recorded.replay(); })});
  require(q.read(counts) == std::vector(size, 2 * (repetitions + 2) * batch * kernels));
  std::printf("100 small kernels and a wait, us: launched %.1f, replayed %.1f, %.2f times as fast\n",
              seconds[0] * 1e6 / batch, seconds[1] * 1e6 / batch, seconds[0] / seconds[1]);
}

}  // namespace
}  // namespace bench

int main(int argc, char** /*argv*/) try {
  if (argc > 1) throw std::invalid_argument("it takes no arguments; WEFT_DEVICE picks the device");
  const weft::queue q;
  const bool is_gpu = q.device().target() != weft::target::cpu;
  std::printf("%s (%s), medians of %d\n", q.device().name().c_str(), q.device().model().c_str(), bench::repetitions);
  for (const std::size_t mebibytes : {1, 16, 256}) bench::transfers(q, mebibytes << 20);
  bench::overlap(q, is_gpu ? 8 << 20 : 1 << 20, is_gpu ? 500 : 4);
  bench::replay(q);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "bench_scheduling: %s\n", failure.what());
  return 1;
}
