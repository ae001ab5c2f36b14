#include "runtime/launch/program_samples.hpp"

#include "runtime/core/leaked.hpp"

#include <map>
#include <mutex>

namespace weft::runtime {
namespace {

struct Samples {
  std::mutex mutex;
  std::map<const std::byte*, std::size_t> files_by_image;  ///< counted, since the linker merges equal images
};

}  // namespace

void add_sample(const std::byte* image) {
  auto& [mutex, files_by_image] = leaked<Samples>();
  const std::lock_guard lock(mutex);
  ++files_by_image[image];
}

void remove_sample(const std::byte* image) {
  auto& [mutex, files_by_image] = leaked<Samples>();
  const std::lock_guard lock(mutex);
  const auto entry = files_by_image.find(image);
  if (entry != files_by_image.end() && --entry->second == 0) files_by_image.erase(entry);
}

std::vector<image::Kernel> program_samples() {
  auto& [mutex, files_by_image] = leaked<Samples>();
  const std::lock_guard lock(mutex);
  std::vector<image::Kernel> kernels;
  for (const auto& [start, files] : files_by_image) {
    try {
      kernels.push_back(image::decode(image::extent_of(start)));
    } catch (const image::FormatError&) {  // NOLINT(bugprone-empty-catch): its launch will say so
    }
  }
  return kernels;
}

}  // namespace weft::runtime
