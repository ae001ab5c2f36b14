// What a thread does when it fails.
#pragma once

#include "compiler/ir/optimiser.hpp"
#include "compiler/link/library.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Turns each `fail` builtin into a report and a `thread_exit` builtin. A loop that polls memory may be
/// waiting for the failed thread, so it watches the report and exits too.
///
///   before:  if (bad) fail("text");        while (!ready.load()) {}
///   after:   if (bad) { report(index of "text"); thread_exit; }
///            while (!ready.load()) { now and then: if (this launch has failed) thread_exit; }
///
/// A kernel that cannot fail is unchanged. The result needs `link_reporting`.
void lower_failures(Function& entry, image::Variant& variant);

/// Inlines the device library's functions that report failures and print, if the kernel does either.
void link_reporting(Module& module, const image::Variant& variant, Library& library, Optimiser& optimiser);

}  // namespace weft::compiler
