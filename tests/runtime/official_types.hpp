// For the tests that compare the runtime's own declarations of a driver's API with its vendor's header.
#pragma once

#include <gtest/gtest.h>

#include <type_traits>

namespace weft::runtime {

/// The header's type for one of the runtime's. Each test adds those of its API.
template <class T> struct Official : std::type_identity<T> {};
template <class T> using OfficialType = Official<T>::type;
template <class T> struct Official<T*> : std::type_identity<OfficialType<T>*> {};
template <class T> struct Official<const T> : std::type_identity<const OfficialType<T>> {};
template <class Returned, class... Parameters>
struct Official<Returned(Parameters...)> : std::type_identity<OfficialType<Returned>(OfficialType<Parameters>...)> {};

template <class Ours> void expect_value(Ours ours, OfficialType<Ours> official) {
  static_assert(sizeof ours == sizeof official);
  EXPECT_EQ(static_cast<unsigned>(ours), static_cast<unsigned>(official));
}

}  // namespace weft::runtime
