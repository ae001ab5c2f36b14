// Pointers that name their address space. Plain pointers work too: the compiler infers theirs.
#pragma once

#include <weft/kernel/builtins.hpp>

#include <compare>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft {

/// Promises that an address is in `Space`. A promise that is provably false is a compile error.
template <class T, space Space> class pointer {
 public:
  using element_type = std::conditional_t<Space == space::constant, const T, T>;

  pointer() = default;
  constexpr pointer(element_type* address) noexcept : address_(address) {}

  /// Adds const, or forgets the space.
  template <class U, space From>
    requires(std::is_convertible_v<typename pointer<U, From>::element_type*, element_type*> &&
             (From == Space || Space == space::generic))
  pointer(pointer<U, From> other) noexcept : address_(other.get()) {}

  element_type* get() const noexcept {
    void* const untyped = const_cast<void*>(static_cast<const volatile void*>(address_));
    return static_cast<element_type*>(detail::builtin::in_space(untyped, static_cast<std::uint32_t>(Space)));
  }
  element_type& operator*() const noexcept { return *get(); }
  element_type* operator->() const noexcept { return get(); }
  template <class Index> element_type& operator[](Index index) const noexcept { return get()[index]; }
  constexpr explicit operator bool() const noexcept { return address_ != nullptr; }

  constexpr pointer& operator+=(std::ptrdiff_t offset) noexcept { return *this = address_ + offset; }
  constexpr pointer& operator-=(std::ptrdiff_t offset) noexcept { return *this = address_ - offset; }
  constexpr pointer& operator++() noexcept { return *this += 1; }
  constexpr pointer& operator--() noexcept { return *this -= 1; }
  constexpr pointer operator++(int) noexcept { return address_++; }
  constexpr pointer operator--(int) noexcept { return address_--; }
  friend constexpr pointer operator+(pointer base, std::ptrdiff_t offset) noexcept { return base += offset; }
  friend constexpr pointer operator+(std::ptrdiff_t offset, pointer base) noexcept { return base += offset; }
  friend constexpr pointer operator-(pointer base, std::ptrdiff_t offset) noexcept { return base -= offset; }
  friend constexpr std::ptrdiff_t operator-(pointer to, pointer from) noexcept { return to.address_ - from.address_; }
  friend constexpr auto operator<=>(pointer, pointer) = default;

 private:
  element_type* address_ = nullptr;
};

template <class T> using generic_pointer = pointer<T, space::generic>;
template <class T> using global_pointer = pointer<T, space::global>;
template <class T> using shared_pointer = pointer<T, space::shared>;
template <class T> using constant_pointer = pointer<T, space::constant>;
template <class T> using private_pointer = pointer<T, space::private_>;

}  // namespace weft
