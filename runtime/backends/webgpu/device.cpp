#include "runtime/backends/backend.hpp"

namespace weft::runtime::webgpu {

const backend::Backend registration = {target::webgpu, []() -> backend::Devices {
                                         throw error(errc::unsupported, "this build has no WebGPU back end");
                                       }};

}  // namespace weft::runtime::webgpu
