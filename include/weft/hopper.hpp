// The instructions of NVIDIA's Hopper GPUs, as typed C++. docs/guides/hopper.md describes them.
#pragma once

#include <weft/hopper/cluster.hpp>
#include <weft/hopper/mbarrier.hpp>
#include <weft/hopper/tensor_copy.hpp>
#include <weft/hopper/warpgroup.hpp>
#include <weft/weft.hpp>
