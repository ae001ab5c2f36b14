// Lets a kernel follow pointers to the launching thread's stack and to the program's constants.
#pragma once

#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/optimiser.hpp"
#include "compiler/lower/reflection.hpp"

namespace weft::compiler {

/// Sends each access that may be to the host's memory to the copy that the runtime makes, and records how in
/// `KernelInfo::host_access`. Pointers keep the host's values, so they can still be compared and stored.
///
/// An argument gets a second slot, which costs the kernel nothing. Any other pointer is compared with the
/// `image::HostWindows`, and the kernel fails if it is stored in memory and leads to nothing that the device can reach.
///
///   before:  %a = load ptr, %arguments;        %b = load ptr, %a;  store 1, %b
///   after:   %a = load ptr, (%arguments + 8);  %b = load ptr, %a
///            %c = %b is in a window ? the window's copy + %b's offset : %b
///            if (%c is out of reach) fail;  store 1, %c
///
/// It changes a kernel only if its specialisation `copies_host_memory`.
void redirect_host_pointers(Function& entry, KernelInfo& info, const Specialisation& device, Optimiser& optimiser);

}  // namespace weft::compiler
