// The functions under std::hash. Each gives the host's bits, so that a kernel can search a table that the host built.
#include <cstddef>
#include <cstdint>

using std::size_t;
using std::uint32_t;
using std::uint64_t;

namespace {

using Byte = unsigned char;

/// Reads a little-endian number at any alignment.
uint64_t read(const Byte* bytes, size_t count = 8) {
  uint64_t number = 0;
  for (size_t i = 0; i < count; ++i) number |= uint64_t{bytes[i]} << (8 * i);
  return number;
}

uint64_t fold(uint64_t bits) { return bits ^ bits >> 47; }
uint64_t turn(uint64_t bits, uint64_t count) { return __builtin_rotateright64(bits, count); }

// The parts of CityHash64 1.0 (Pike and Alakuijala).
constexpr uint64_t k0 = 0xc3a5c85c97cb3127, k1 = 0xb492b66fbe98f273, k2 = 0x9ae16a3b2f90404f, k3 = 0xc949d7c7509e6557;

struct Pair {
  uint64_t low, high;
};

uint64_t mix(uint64_t low, uint64_t high) {
  constexpr uint64_t factor = 0x9ddfea08eb382d69;
  return fold((high ^ fold((low ^ high) * factor)) * factor) * factor;
}

uint64_t city_up_to_16(const Byte* bytes, size_t size) {
  if (size == 0) return k2;
  if (size < 4) return fold((bytes[0] | bytes[size / 2] << 8) * k2 ^ (size + uint64_t{bytes[size - 1]} * 4) * k3) * k2;
  // libc++'s stable ABI loses the top bits of this product.
  if (size <= 8) return mix(size + static_cast<uint32_t>(read(bytes, 4) * 8), read(bytes + size - 4, 4));
  const uint64_t last = read(bytes + size - 8);
  return mix(read(bytes), turn(last + size, size)) ^ last;
}

uint64_t city_up_to_32(const Byte* bytes, size_t size) {
  const uint64_t first = read(bytes) * k1, second = read(bytes + 8), last = read(bytes + size - 8) * k2;
  return mix(turn(first - second, 43) + turn(last, 30) + read(bytes + size - 16) * k0,
             first + turn(second ^ k3, 20) - last + size);
}

uint64_t city_up_to_64(const Byte* bytes, size_t size) {
  const auto half = [](const Byte* block, uint64_t seed, uint64_t tail) {
    const uint64_t one = seed + read(block), two = one + read(block + 8), three = two + read(block + 16);
    return Pair{three + tail, turn(one + tail, 52) + turn(one, 37) + turn(two, 7) + turn(three, 31)};
  };
  const Byte* const end = bytes + size;
  const Pair front = half(bytes, (size + read(end - 16)) * k0, read(bytes + 24));
  const Pair back = half(end - 32, read(bytes + 16), read(bytes + 24) + read(end - 8));
  return fold(fold((front.low + back.high) * k2 + (back.low + front.high) * k0) * k0 + front.high) * k2;
}

uint64_t city_long(const Byte* bytes, size_t size) {
  const auto absorb = [](const Byte* block, Pair seed) {
    const uint64_t one = seed.low + read(block), three = one + read(block + 8) + read(block + 16),
                   tail = read(block + 24);
    return Pair{three + tail, turn(seed.high + one + tail, 21) + turn(three, 44) + one};
  };
  const Byte* const end = bytes + size;
  uint64_t y = read(end - 16) + read(end - 56), z = mix(read(end - 48) + size, read(end - 24));
  uint64_t x = read(end - 40) * k1 + read(bytes);
  Pair front = absorb(end - 64, {size, z}), back = absorb(end - 32, {y + k1, read(end - 40)});
  for (size_t done = 0; done + 64 < size; done += 64) {
    const Byte* const block = bytes + done;
    const uint64_t next_z = turn(x + y + front.low + read(block + 8), 37) * k1 ^ back.high;
    y = turn(y + front.high + read(block + 48), 42) * k1 + front.low + read(block + 40);
    x = turn(z + back.low, 33) * k1;
    z = next_z;
    front = absorb(block, {front.high * k1, z + back.low});
    back = absorb(block + 32, {x + back.high, y + read(block + 16)});
  }
  return mix(mix(front.low, back.low) + fold(y) * k1 + z, mix(front.high, back.high) + x);
}

}  // namespace

/// libstdc++ uses Appleby's MurmurHash64A.
uint64_t murmur_hash(const Byte* bytes, size_t size, uint64_t seed) asm("weft_early__ZSt11_Hash_bytesPKvmm");
uint64_t murmur_hash(const Byte* bytes, size_t size, uint64_t seed) {
  constexpr uint64_t factor = 0xc6a4a7935bd1e995;
  uint64_t hash = seed ^ size * factor;
  for (; size >= 8; size -= 8, bytes += 8) hash = (hash ^ fold(read(bytes) * factor) * factor) * factor;
  if (size != 0) hash = (hash ^ read(bytes, size)) * factor;
  return fold(fold(hash) * factor);
}

uint64_t city_hash(const Byte* bytes, size_t size) asm("weft_early__ZNSt3__113__hash_memoryEPKvm");
uint64_t city_hash(const Byte* bytes, size_t size) {
  if (size <= 32) return size <= 16 ? city_up_to_16(bytes, size) : city_up_to_32(bytes, size);
  return size <= 64 ? city_up_to_64(bytes, size) : city_long(bytes, size);
}
