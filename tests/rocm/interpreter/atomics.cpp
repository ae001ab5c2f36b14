#include "tests/rocm/interpreter/atomics.hpp"

#include "tests/rocm/interpreter/operations.hpp"

#include <atomic>
#include <cmath>

namespace weft_test::amd {
namespace {

using Update = u64 (*)(u64, u64, u64);

template <class Signed, class Real> Update find_update(const std::string& name) {
  static const std::map<std::string, Update> updates = {
      {"swap", [](u64, u64 data, u64) { return data; }},
      {"cmpswap", [](u64 old, u64 data, u64 expected) { return old == expected ? data : old; }},
      {"add", [](u64 old, u64 data, u64) { return old + data; }},
      {"sub", [](u64 old, u64 data, u64) { return old - data; }},
      {"and", [](u64 old, u64 data, u64) { return old & data; }},
      {"or", [](u64 old, u64 data, u64) { return old | data; }},
      {"xor", [](u64 old, u64 data, u64) { return old ^ data; }},
      {"inc", [](u64 old, u64 data, u64) { return old >= data ? 0 : old + 1; }},
      {"dec", [](u64 old, u64 data, u64) { return old == 0 || old > data ? data : old - 1; }},
      {"umin", [](u64 old, u64 data, u64) { return std::min(old, data); }},
      {"umax", [](u64 old, u64 data, u64) { return std::max(old, data); }},
      {"smin", [](u64 old, u64 data, u64) { return from_bits<Signed>(data) < from_bits<Signed>(old) ? data : old; }},
      {"smax", [](u64 old, u64 data, u64) { return from_bits<Signed>(data) > from_bits<Signed>(old) ? data : old; }},
      {"fadd", [](u64 old, u64 data, u64) -> u64 { return bits_of(from_bits<Real>(old) + from_bits<Real>(data)); }},
      {"fmin",
       [](u64 old, u64 data, u64) -> u64 { return bits_of(std::fmin(from_bits<Real>(old), from_bits<Real>(data))); }},
      {"fmax",
       [](u64 old, u64 data, u64) -> u64 { return bits_of(std::fmax(from_bits<Real>(old), from_bits<Real>(data))); }}};
  if (!updates.contains(name)) unknown();
  return updates.at(name);
}

template <class Word> u64 update_word(u8* place, Update update, u64 data, u64 expected) {
  const std::atomic_ref word(*reinterpret_cast<Word*>(place));
  Word old = word.load();
  while (!word.compare_exchange_weak(old, static_cast<Word>(update(old, data, expected)))) continue;
  return old;
}

}  // namespace

Atomic Atomic::named(std::string name) {
  // Newer names end in a type, and older ones have it in the operation.
  const bool is_wide = remove_suffix(name, "_x2") || name.ends_with("64");
  char type = 0;
  if (name.ends_with("32") || name.ends_with("64")) {
    type = name[name.size() - 3];
    name.resize(name.size() - 4);
  }
  remove_suffix(name, "_num");
  if (name == "wrxchg" || name == "storexchg") name = "swap";
  if (name == "cmpst" || name == "cmpstore") name = "cmpswap";
  if (type == 'f' || name == "min" || name == "max") name.insert(0, 1, type == 'i' ? 's' : type);
  return {is_wide ? find_update<i64, double>(name) : find_update<i32, float>(name), is_wide ? 8U : 4U,
          name == "cmpswap", name == "add" || name == "swap" || name == "cmpswap"};
}

u64 Atomic::apply(u8* place, u64 data, u64 expected) const {
  return (bytes == 8 ? update_word<u64> : update_word<u32>)(place, update, data, expected);
}

}  // namespace weft_test::amd
