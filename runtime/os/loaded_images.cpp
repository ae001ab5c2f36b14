#include "runtime/os/loaded_images.hpp"

#include <dlfcn.h>

namespace weft::runtime {

bool is_in_loaded_image(const void* address) {
  Dl_info image;
  return dladdr(address, &image) != 0;
}

}  // namespace weft::runtime
