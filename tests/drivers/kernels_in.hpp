// The kernels that a built program holds.
#pragma once

#include "contract/kernel.hpp"

#include <fstream>
#include <sstream>

namespace weft_test {

inline std::vector<weft::image::Kernel> kernels_in(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  std::vector<weft::image::Kernel> kernels;
  for (const std::string_view image : weft::image::find_all(contents.view()))
    kernels.push_back(weft::image::decode(image));
  return kernels;
}

}  // namespace weft_test
