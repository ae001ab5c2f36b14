// Lets the library reach the private members of its public classes.
#pragma once

namespace weft::detail {

/// A friend of the public classes whose constructors and members take the runtime's handles.
struct access {
  /// Calls a private constructor of `T`.
  template <class T, class... Arguments> static T make(const Arguments&... arguments) { return T(arguments...); }

  /// Returns the runtime's handle of a `device`.
  template <class Device> static auto* handle(const Device& device) { return device.handle_; }

  /// Returns the `abi::candidate` of a `launch_candidate`.
  template <class Candidate> static auto describe(const Candidate& candidate) { return candidate.described(); }
};

}  // namespace weft::detail
