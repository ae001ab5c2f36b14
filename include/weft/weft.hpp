// Everything that a program needs to write kernels and to run them.
#pragma once

#include <weft/host/buffer.hpp>
#include <weft/host/device.hpp>
#include <weft/host/error.hpp>
#include <weft/host/event.hpp>
#include <weft/host/grid.hpp>
#include <weft/host/queue.hpp>
#include <weft/host/tuning.hpp>
#include <weft/host/variable.hpp>
#include <weft/kernel/assembly.hpp>
#include <weft/kernel/atomic.hpp>
#include <weft/kernel/fast_math.hpp>
#include <weft/kernel/group.hpp>
#include <weft/kernel/group_exchange.hpp>
#include <weft/kernel/index.hpp>
#include <weft/kernel/pointer.hpp>
#include <weft/kernel/random.hpp>
#include <weft/kernel/reflection.hpp>
#include <weft/kernel/shared.hpp>
#include <weft/kernel/small_float.hpp>
#include <weft/kernel/subgroup.hpp>
#include <weft/kernel/vec.hpp>
#include <weft/kernel/view.hpp>
#include <weft/target.hpp>
