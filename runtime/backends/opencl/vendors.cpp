#include "runtime/backends/opencl/vendors.hpp"

#include "runtime/os/environment.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <fstream>
#include <set>

namespace weft::runtime::opencl {

void explain_unloaded_drivers(backend::Devices& devices) {
  namespace fs = std::filesystem;
  const char* const chosen = trusted_variable("OCL_ICD_VENDORS");
  const fs::path place = chosen != nullptr && *chosen != '\0' ? chosen : "/etc/OpenCL/vendors";
  std::error_code is_no_folder;
  std::set<fs::path> manifests(fs::directory_iterator(place, is_no_folder), {});
  manifests.insert(place);
  for (const fs::path& manifest : manifests) {
    std::string library;
    if (manifest.extension() != ".icd" || !std::getline(std::ifstream(manifest), library)) continue;
    // Repeats the loader's attempt. A driver is never closed, since few survive that.
    if (dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL) == nullptr)
      devices.leave_out(manifest.string(), std::string("its driver does not load: ") + dlerror());
  }
}

}  // namespace weft::runtime::opencl
