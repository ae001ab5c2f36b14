// Times weft::gemm on the default device, beside cuBLAS or OpenBLAS.
#include "gemm/measure.hpp"
#include "gemm/weft_side.hpp"
#include "peer_library.hpp"
#include "statistics.hpp"

#include <string_view>

namespace bench {
namespace {

constexpr const char* usage = R"(usage: bench_gemm [options]
  --filter=TEXT  only the workloads whose names contain TEXT
  --quick        small sizes and one repetition: a check of results, not a measurement
WEFT_DEVICE picks the device.
)";

enum class Kind : std::uint8_t { square, layer, only_tiles, fused };

struct Workload {
  const char* name;
  Kind kind;
  Number number;
  int rows, columns, depth, batches = 1;
};

using enum Number;

constexpr Workload on_gpus[] = {
    {"bfloat16", Kind::square, bfloat16, 4096, 4096, 4096},
    {"bfloat16", Kind::square, bfloat16, 8192, 8192, 8192},
    {"bfloat16, tiles alone", Kind::only_tiles, bfloat16, 4096, 4096, 4096},
    {"bfloat16, tiles alone", Kind::only_tiles, bfloat16, 8192, 8192, 8192},
    {"bfloat16, bias and GELU", Kind::fused, bfloat16, 4096, 4096, 4096},
    {"bfloat16, bias and GELU", Kind::fused, bfloat16, 8192, 3072, 768},
    {"float", Kind::square, float32, 4096, 4096, 4096},
    {"float", Kind::square, float32, 8192, 8192, 8192},
    {"double", Kind::square, float64, 4096, 4096, 4096},
    {"layer: query, key and value", Kind::layer, bfloat16, 4096, 12288, 4096},
    {"layer: up", Kind::layer, bfloat16, 4096, 11008, 4096},
    {"layer: down", Kind::layer, bfloat16, 4096, 4096, 11008},
    {"layer: logits", Kind::layer, bfloat16, 2048, 32000, 4096},
    {"layer: small model, up", Kind::layer, bfloat16, 8192, 3072, 768},
    {"layer: small model, down", Kind::layer, bfloat16, 8192, 768, 3072},
    {"layer: scores", Kind::layer, bfloat16, 2048, 2048, 128, 32},
    {"layer: short prompt", Kind::layer, bfloat16, 512, 4096, 4096},
    {"layer: decoding, up", Kind::layer, bfloat16, 128, 11008, 4096},
    {"layer: decoding, down", Kind::layer, bfloat16, 64, 4096, 11008},
    {"layer: decoding, out", Kind::layer, bfloat16, 16, 4096, 4096},
    {"layer: one token", Kind::layer, bfloat16, 1, 12288, 4096},
};

constexpr Workload on_processors[] = {
    {"float", Kind::square, float32, 256, 256, 256},
    {"float", Kind::square, float32, 1024, 1024, 1024},
    {"float", Kind::square, float32, 2048, 2048, 2048},
    {"double", Kind::square, float64, 1024, 1024, 1024},
};

void run(std::string_view filter, bool quick) {
  const weft::queue q;
  bool only_tiles = false;
  std::vector<GemmSide> sides{{"Weft", q, [&](const GemmJob& job) { multiply(q, job, only_tiles); }, [&] { q.wait(); },
                               [](const GemmJob&) { return std::vector<std::string>(1); }}};
  if (const auto peer = PeerLibrary::open(q, "OpenBLAS", "cuBLAS"))
    sides.push_back({peer->name, peer->q, peer->function<GemmJob>("bench_peer_multiply"),
                     peer->function<>("bench_peer_wait"), peer->ways<GemmJob>()});
  std::printf("%s (%s)\n%-28s %26s %10s %8s", q.device().name().c_str(), q.device().model().c_str(), "",
              "batches x M x N x K", "Weft, us", "TFLOP/s");
  sides.size() == 2 ? std::printf(" %13s %6s\n", (sides[1].name + ", us").c_str(), "speed") : std::puts("");

  std::vector<double> layer_speeds;
  bool has_run = false;
  for (const Workload& work :
       q.device().target() == weft::target::cpu ? std::span<const Workload>(on_processors) : on_gpus) {
    only_tiles = work.kind == Kind::only_tiles;
    if (std::string_view(work.name).find(filter) == std::string_view::npos) continue;
    if ((work.number == float64 && !q.device().has(weft::feature::fp64)) ||
        (only_tiles && !q.device().has(weft::feature::bfloat16_tiles))) {
      std::printf("%-28s skipped: the device lacks %s\n", work.name, only_tiles ? "bfloat16_tiles" : "fp64");
      continue;
    }
    const auto size = [&](int full) { return quick ? std::min(full, 72) : full; };
    const GemmJob job{work.number,
                      work.batches,
                      size(work.rows),
                      size(work.columns),
                      size(work.depth),
                      work.kind == Kind::layer,
                      {},
                      {},
                      {},
                      {},
                      0};
    const std::vector<Timing> timings = measure(job, work.kind == Kind::fused, sides, quick ? 1 : 11);
    const double own = timings.front().seconds, peer = timings.back().seconds;
    has_run = true;
    std::printf("%-28s %2d x %5d x %5d x %5d %10.1f %8.3f", work.name, job.batches, job.rows, job.columns, job.depth,
                own * 1e6, 2e-12 * job.batches * job.rows * job.columns * job.depth / own);
    sides.size() == 2 ? std::printf(" %13.1f %6.2f  [%s]\n", peer * 1e6, peer / own, timings[1].way.c_str())
                      : std::puts("");
    std::fflush(stdout);
    if (sides.size() == 2 && work.kind == Kind::layer) layer_speeds.push_back(peer / own);
  }
  if (!has_run)
    throw std::invalid_argument("no workload for this device has '" + std::string(filter) + "' in its name");
  if (!layer_speeds.empty()) std::printf("Geometric mean of the layers' speeds: %.2f\n", geometric_mean(layer_speeds));
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  std::string_view filter;
  bool quick = false;
  for (const std::string_view argument : std::span(argv + 1, argv + argc)) {
    if (argument == "--help" || argument == "-h") return std::fputs(bench::usage, stdout) < 0;
    if (argument.starts_with("--filter=")) {
      filter = argument.substr(argument.find('=') + 1);
    } else if (argument == "--quick") {
      quick = true;
    } else {
      throw std::invalid_argument("unknown option '" + std::string(argument) + "'; --help lists the options");
    }
  }
  bench::run(filter, quick);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "bench_gemm: %s\n", failure.what());
  return 1;
}
