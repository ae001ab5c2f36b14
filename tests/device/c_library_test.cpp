// The out-of-line functions of the C and C++ libraries. Each must give what the host's gives.
#include "fixture.hpp"

#include <arpa/inet.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <cstdarg>
#include <cstdlib>
#include <cstring>
#include <cwchar>
#include <list>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(CLibrary);

struct Digest {
  void add(auto... values) { ((value = value * 1'000'003 + static_cast<u64>(values)), ...); }

  u64 value = 1;
};

int sign(int value) { return static_cast<int>(value > 0) - static_cast<int>(value < 0); }

template <class Char> std::array<Char, 32> random_text(u32 seed, std::string_view letters, u32 max_length) {
  std::array<Char, 32> text{};
  for (u32 i = 0; i < scramble(seed) % (max_length + 1); ++i)
    text[i] = letters[scramble(seed * 32 + i) % letters.size()];
  return text;
}

TEST_P(CLibrary, CharactersAndNumbers) {
  EXPECT_TRUE(matches_host(
      [](u32 i) {
        const int c = static_cast<int>(i % 257) - 1;
        Digest classes, parsed, rest;
        for (const int is :
             {std::isalnum(c), std::isalpha(c), std::isblank(c), std::iscntrl(c), std::isdigit(c), std::isgraph(c),
              std::islower(c), std::isprint(c), std::ispunct(c), std::isspace(c), std::isupper(c), std::isxdigit(c)})
          classes.add(is != 0);
        classes.add(std::tolower(c), std::toupper(c));

        const auto text =
            i % 2 == 0 ? random_text<char>(i, " -+0x0019aF", 6) : random_text<char>(i, "99999999999182-", 22);
        const int base = std::array{0, 10, 16, 8, 36}[i % 5];
        char *end = nullptr, *unsigned_end = nullptr;
        parsed.add(std::strtol(text.data(), &end, base), std::strtoull(text.data(), &unsigned_end, base));
        // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): it is what is tested
        parsed.add(end - text.data(), unsigned_end - text.data(), std::atoll(text.data()));

        const int number = static_cast<int>(scramble(i));
        const auto [quotient, remainder] = std::div(number, 7);
        const auto wide = std::lldiv(static_cast<i64>(scramble_wide(i)), -1000);
        std::array<unsigned short, 3> state{static_cast<u16>(i), static_cast<u16>(number), 3};
        rest.add(quotient, remainder, wide.quot, wide.rem, ffs(number << i % 32), htonl(number), ntohs(i));
        rest.add(nrand48(state.data()));
        rest.add(jrand48(state.data()));
        rest.add(std::bit_cast<u64>(erand48(state.data())));
        return std::array{classes.value, parsed.value, rest.value};
      },
      2000));
}

TEST_P(CLibrary, Strings) {
  EXPECT_TRUE(matches_host([](u32 i) {
    auto text = random_text<char>(i, "abAB,", 12), part = random_text<char>(~i, "abA,", 3);
    const char *const a = text.data(), *const b = part.data();
    const auto offset = [&](const char* found) { return found != nullptr ? found - a : -1; };
    Digest narrow, wide;
    narrow.add(offset(std::strstr(a, b)), offset(std::strrchr(a, *b)), offset(std::strpbrk(a, b)), std::strspn(a, b),
               std::strcspn(a, b), strnlen(a, 5), sign(strcasecmp(a, b)), sign(std::strcoll(a, b)));
    std::array<char, 32> copy{};
    // NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.strcpy): they are what is tested
    std::strncat(std::strcat(std::strcpy(copy.data(), a), b), a, 2);
    std::strncpy(copy.data() + 20, b, 2);
    char* rest = nullptr;
    for (char* from = copy.data(); const char* token = strtok_r(from, ",", &rest); from = nullptr)
      narrow.add(token - copy.data());
    for (const char letter : copy) narrow.add(letter);

    auto long_text = random_text<wchar_t>(i, "ab", 8), long_part = random_text<wchar_t>(~i, "ab", 3);
    wchar_t *const c = long_text.data(), *const d = long_part.data();
    wide.add(std::wcslen(c), sign(std::wcscmp(c, d)), sign(std::wmemcmp(c, d, 3)), std::wcsstr(c, d) != nullptr,
             std::wcsspn(c, d));
    std::wmemmove(c + 1, std::wcsncat(c, d, 2), 5);
    for (const wchar_t letter : long_text) wide.add(letter);
    return std::array{narrow.value, wide.value};
  }));
}

TEST_P(CLibrary, SortingIsStable) {
  const auto by_key = [](const void* a, const void* b) {
    return (*static_cast<const int*>(a) >> 8) - (*static_cast<const int*>(b) >> 8);
  };
  const auto sorted = [by_key](u32 i, auto sort) {
    std::array<int, 40> items{};
    const u32 count = i % 41;
    for (u32 k = 0; k < count; ++k) items[k] = static_cast<int>(scramble(i * 40 + k) % 16 << 8 | k);
    sort(items.data(), count);
    const int key = 5 << 8;
    items[39] += static_cast<int>(std::bsearch(&key, items.data(), count, sizeof(int), by_key) != nullptr);
    return items;
  };
  const auto on_device = [=](u32 i) {
    return sorted(i, [=](int* items, u32 count) { std::qsort(items, count, sizeof(int), by_key); });
  };
  const auto on_host = [=](u32 i) { return sorted(i, [](int* items, u32 count) { std::sort(items, items + count); }); };
  EXPECT_TRUE(compare(tabulate_on_device(300, on_device), tabulate(300, on_host)));
}

TEST_P(CLibrary, Hashes) {
  EXPECT_TRUE(matches_host([](u32 i) {
    std::array<char, 200> text{};
    for (u32 k = 0; k < text.size(); ++k) text[k] = static_cast<char>(scramble(i + k));
    return std::array{std::hash<std::string_view>()({text.data() + i % 3, i % 197}),
                      std::hash<float>()(static_cast<float>(i) / 3)};
  }));
}

struct Large {
  u64 parts[3];
};

u64 digest_list(const char* kinds, va_list items) {
  Digest digest;
  for (; *kinds != 0; ++kinds) {
    if (*kinds == 'i') digest.add(va_arg(items, int));
    if (*kinds == 'd') digest.add(std::bit_cast<u64>(va_arg(items, double)));
    if (*kinds == 'p') digest.add(*va_arg(items, const u32*));
    if (*kinds == 'l') digest.add(va_arg(items, Large).parts[2]);
  }
  return digest.value;
}

u64 digest_twice(const char* kinds, ...) {  // NOLINT(cert-dcl50-cpp): it is what is tested
  va_list items, again;
  va_start(items, kinds);
  va_copy(again, items);
  const u64 sum = digest_list(kinds, items) + digest_list("i", again);
  va_end(again);
  va_end(items);
  return sum;
}

TEST_P(CLibrary, VariadicFunctions) {
  EXPECT_TRUE(matches_host([](u32 i) {
    const auto real = std::bit_cast<double>(scramble_wide(i) >> 2);
    return digest_twice(i % 2 == 0 ? "idlpi" : "idl", -static_cast<int>(i), real, Large{{1, 2, i}}, &i, 'x');
  }));
}

/// Hands out the bytes of a thread's own array.
template <class T> struct Bump {
  using value_type = T;

  explicit Bump(u64** next) : next(next) {}
  template <class U>
  Bump(const Bump<U>& other) : next(other.next) {}  // NOLINT(google-explicit-constructor): containers convert
  T* allocate(std::size_t count) {
    return reinterpret_cast<T*>(std::exchange(*next, *next + (count * sizeof(T) + 7) / 8));
  }
  void deallocate(T* /*items*/, std::size_t /*count*/) {}
  bool operator==(const Bump&) const = default;

  u64** next;
};

TEST_P(CLibrary, ListsAndHashTables) {
  EXPECT_TRUE(matches_host(
      [](u32 i) {
        std::array<u64, 600> arena;
        u64* next = arena.data();
        const Bump<u32> allocator(&next);
        std::unordered_set<u32, std::hash<u32>, std::equal_to<>, Bump<u32>> set(allocator);
        std::list<u32, Bump<u32>> list(allocator), other(allocator);
        for (u32 k = 0; k < i; ++k) {
          set.insert(scramble(k) % 1000);
          (k % 3 == 0 ? other : list).push_back(k);
        }
        list.swap(other);
        list.reverse();
        list.splice(list.begin(), other);
        if (!list.empty()) list.pop_back();
        Digest digest;
        for (const u32 item : set) digest.add(item);
        for (const u32 item : list) digest.add(item);
        return std::array<u64, 2>{digest.value, set.bucket_count()};
      },
      64));
}

#ifdef __GLIBCXX__
TEST_P(CLibrary, RedBlackTrees) {
  EXPECT_TRUE(matches_host([](u32 seed) {
    // A node's place in the array is its key.
    std::array<std::_Rb_tree_node_base, 48> nodes{};
    std::_Rb_tree_node_base header{std::_S_red, nullptr, &header, &header};
    Digest digest;
    for (u32 turn = 0; turn < seed; ++turn) {
      std::_Rb_tree_node_base *const node = &nodes[scramble(seed * 300 + turn) % (seed % 48 + 1)], *parent = &header,
                                     *at = header._M_parent;
      for (; at != nullptr && at != node; at = node < at ? at->_M_left : at->_M_right) parent = at;
      if (at == node) {
        std::_Rb_tree_rebalance_for_erase(node, header);
      } else {
        std::_Rb_tree_insert_and_rebalance(parent == &header || node < parent, node, parent, header);
      }
    }
    // Colours and parents are compared too, which shows that the tree is balanced.
    for (auto* at = header._M_left; at != &header; at = std::_Rb_tree_increment(at))
      digest.add(at - nodes.data(), at->_M_color, at->_M_parent == &header ? -1 : at->_M_parent - nodes.data());
    for (auto* at = &header; at != header._M_left;) digest.add((at = std::_Rb_tree_decrement(at)) - nodes.data());
    return digest.value;
  }));
}
#endif

TEST_P(CLibrary, EachThreadHasItsOwnRand) {
  const auto draw = [&] { return tabulate_on_device(1000, [](u32) { return std::pair{std::rand(), std::rand()}; }); };
  std::srand(1);
  const auto first = draw(), second = draw();
  std::srand(1);
  EXPECT_EQ(draw(), first);
  std::set<int> distinct;
  double sum = 0;
  for (const auto& pairs : {first, second})
    for (const auto& [a, b] : pairs) {
      distinct.insert({a, b});
      sum += static_cast<double>(a) + b;
    }
  EXPECT_GE(distinct.size(), 3998U);
  EXPECT_NEAR(sum / 4000 / RAND_MAX, 0.5, 0.025);
}

}  // namespace
}  // namespace weft_test
