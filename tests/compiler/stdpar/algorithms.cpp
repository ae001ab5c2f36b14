// Each algorithm that --weft-stdpar offloads gives what the standard library's sequential one does.
// A remark would mean that a call has run on the host.
// RUN: weft++ -O1 --weft-stdpar -I%inputs --weft-targets=%one_cpu,vulkan %s -o %t
// RUN: export WEFT_STDPAR_THRESHOLD=1
// RUN: WEFT_DEVICE=cpu %t 2>&1 | count 0
// RUN: weft devices | not grep -q ^vulkan: || WEFT_DEVICE=vulkan %t 2>&1 | count 0
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // libstdc++ 12's stable algorithms set this off.
#include "agreement.hpp"

#include <deque>
#include <tuple>

namespace {

using std::uint32_t;

constexpr auto is_odd = [](uint32_t x) { return x % 2 == 1; };
constexpr auto is_rare = [](uint32_t x) { return x % 1024 == 7; };
constexpr auto scramble = [](uint32_t x) { return x * 2654435761U >> 3; };
/// Composes two maps of the form `key * x + tag`, which is associative and does not commute.
constexpr auto compose = [](Keyed f, Keyed g) { return Keyed{f.key * g.key, f.tag * g.key + g.tag}; };

void check_loops(Agreement& all) {
  all.check("for_each", [](Words& a, Words& b, const auto&... policy) {
    const auto change = [](uint32_t& x) { x = scramble(x); };
    std::for_each(policy..., ALL(a), change);
    return std::for_each_n(policy..., b.begin(), b.size() / 2, change) - b.begin();
  });
  all.check("transform", [](Words& a, Words& b, const auto&... policy) {
    std::transform(policy..., ALL(a), a.begin(), scramble);
    return std::transform(policy..., ALL(a), b.begin(), b.begin(), std::minus()) - b.begin();
  });
  all.check("fill and generate", [](Words& a, Words& b, const auto&... policy) {
    const auto size = [count = static_cast<uint32_t>(a.size())] { return count; };
    std::fill(policy..., ALL(a), 5U);
    std::generate(policy..., ALL(b), size);
    return std::pair(std::generate_n(policy..., a.begin(), a.size() / 2, size) - a.begin(),
                     std::fill_n(policy..., b.begin(), b.size() / 3, 9U) - b.begin());
  });
  all.check("replace", [](Words& a, Words& b, const auto&... policy) {
    std::replace(policy..., ALL(a), 1U, 8U);
    std::replace_copy_if(policy..., ALL(a), b.begin(), is_odd, 4U);
    std::replace_if(policy..., ALL(a), is_odd, 6U);
    return std::replace_copy(policy..., ALL(b), a.begin(), 0U, 3U) - a.begin();
  });
  all.check("swap_ranges, reverse and rotate", [](Words& a, Words& b, const auto&... policy) {
    std::swap_ranges(policy..., ALL(a), b.begin());
    std::reverse(policy..., ALL(a));
    return std::rotate(policy..., b.begin(), b.begin() + std::ssize(b) / 3, b.end()) - b.begin();
  });
  all.check("adjacent_difference", [](Words& a, Words& b, const auto&... policy) {
    return std::adjacent_difference(policy..., ALL(a), b.begin()) - b.begin();
  });
}

void check_copies(Agreement& all) {
  all.check("copy and move", [](Words& a, Words& b, const auto&... policy) {
    std::deque<std::uint64_t> wide(a.size());
    std::copy(policy..., ALL(a), wide.begin());
    std::rotate_copy(policy..., b.begin(), b.begin() + std::ssize(b) / 3, b.end(), a.begin());
    std::reverse_copy(policy..., ALL(a), b.begin());
    std::move(policy..., b.begin(), b.begin() + std::ssize(b) / 2, a.begin());
    return std::pair(std::copy_n(policy..., a.begin(), a.size() / 4, b.begin()) - b.begin(), wide);
  });
  all.check("copy_if", [](Words& a, Words& /*b*/, const auto&... policy) {
    Words odd(std::ranges::count_if(a, is_odd));  // It has no room to spare.
    return std::pair(std::copy_if(policy..., ALL(a), odd.begin(), is_odd) == odd.end(), odd);
  });
  all.check("remove", [](Words& a, Words& b, const auto&... policy) {
    b.erase(std::remove_copy(policy..., ALL(a), b.begin(), 1U), b.end());
    a.erase(std::remove(policy..., ALL(a), 0U), a.end());
    Words even(a.size());
    even.erase(std::remove_copy_if(policy..., ALL(a), even.begin(), is_odd), even.end());
    b.erase(std::remove_if(policy..., ALL(b), is_odd), b.end());
    return even;
  });
  all.check("unique", [](Words& a, Words& b, const auto&... policy) {
    b.erase(std::unique_copy(policy..., ALL(a), b.begin()), b.end());
    a.erase(std::unique(policy..., ALL(a)), a.end());
    return true;
  });
  all.check("partition", [](Words& a, Words& b, const auto&... policy) {
    Words odd(a.size()), even(a.size());
    const auto [odd_end, even_end] = std::partition_copy(policy..., ALL(a), odd.begin(), even.begin(), is_odd);
    const auto middle = std::partition(policy..., ALL(b), is_odd);
    std::sort(b.begin(), middle);
    std::sort(middle, b.end());
    return std::tuple(std::stable_partition(policy..., ALL(a), is_odd) - a.begin(), middle - b.begin(),
                      Words(odd.begin(), odd_end), Words(even.begin(), even_end));
  });
}

void check_reductions(Agreement& all) {
  all.check("reduce", [](Words& a, Words& b, const auto&... policy) {
    return std::tuple(std::reduce(policy..., ALL(a)), std::transform_reduce(policy..., ALL(a), b.begin(), 7U),
                      std::count(policy..., ALL(a), 1U), std::count_if(policy..., ALL(b), is_odd));
  });
  all.check("transform_reduce with a side effect", [](Words& a, Words& /*b*/, const auto&... policy) {
    return std::transform_reduce(policy..., ALL(a), std::uint64_t{3}, std::plus(),
                                 [](uint32_t& x) { return std::uint64_t{++x}; });
  });
  all.check("extremes", [](Words& a, Words& /*b*/, const auto&... policy) {
    const auto [least, most] = std::minmax_element(policy..., ALL(a));
    return std::tuple(std::min_element(policy..., ALL(a)) - a.begin(), std::max_element(policy..., ALL(a)) - a.begin(),
                      least - a.begin(), most - a.begin());
  });
}

void check_searches(Agreement& all) {
  all.check("find", [](Words& a, Words& /*b*/, const auto&... policy) {
    return std::tuple(
        std::find(policy..., ALL(a), 49U) - a.begin(), std::find_if(policy..., ALL(a), is_rare) - a.begin(),
        std::find_if_not(policy..., ALL(a), is_odd) - a.begin(), std::adjacent_find(policy..., ALL(a)) - a.begin(),
        std::any_of(policy..., ALL(a), is_rare), std::none_of(policy..., ALL(a), is_rare),
        std::all_of(policy..., ALL(a), is_odd), std::is_partitioned(policy..., ALL(a), is_odd));
  });
  all.check("orders", [](Words& a, Words& b, const auto&... policy) {
    std::sort(a.begin(), a.begin() + std::ssize(a) * 3 / 4);
    std::make_heap(b.begin(), b.begin() + std::ssize(b) * 3 / 4);
    return std::tuple(std::is_sorted_until(policy..., ALL(a)) - a.begin(), std::is_sorted(policy..., ALL(a)),
                      std::is_heap_until(policy..., ALL(b)) - b.begin(), std::is_heap(policy..., ALL(b)));
  });
  all.check("comparisons", [](Words& a, Words& b, const auto&... policy) {
    std::copy_n(a.begin(), a.size() * 2 / 3, b.begin());
    const auto half = b.begin() + std::ssize(b) / 2;
    return std::tuple(std::mismatch(policy..., ALL(a), b.begin()).second - b.begin(),
                      std::mismatch(policy..., ALL(a), b.begin(), half).first - a.begin(),
                      std::equal(policy..., b.begin(), half, a.begin()), std::equal(policy..., ALL(a), b.begin(), half),
                      std::lexicographical_compare(policy..., ALL(a), ALL(b)),
                      std::lexicographical_compare(policy..., b.begin(), half, ALL(a)));
  });
  all.check("patterns", [](Words& a, Words& b, const auto&... policy) {
    std::vector<std::ptrdiff_t> found;
    for (const std::size_t length : {0, 2, 9}) {
      b.resize(length);
      for (const auto at :
           {std::search(policy..., ALL(a), ALL(b)), std::find_end(policy..., ALL(a), ALL(b)),
            std::find_first_of(policy..., ALL(a), ALL(b)), std::search_n(policy..., ALL(a), length, 1U)})
        found.push_back(at - a.begin());
    }
    return found;
  });
}

void check_scans(Agreement& all) {
  all.check("sums", [](Words& a, Words& b, const auto&... policy) {
    std::inclusive_scan(policy..., ALL(a), b.begin());
    std::exclusive_scan(policy..., ALL(b), b.begin(), 3U);
    Words scrambled(a.size());
    std::transform_inclusive_scan(policy..., ALL(a), scrambled.begin(), std::plus(), scramble);
    std::transform_exclusive_scan(policy..., ALL(a), a.begin(), 5U, std::plus(), scramble);
    std::transform_inclusive_scan(policy..., ALL(a), a.begin(), std::plus(), scramble, 1U);
    return scrambled;
  });
  all.check("a scan that does not commute", [](Words& a, Words& /*b*/, const auto&... policy) {
    for (uint32_t& x : a) x |= 1;
    std::vector<Keyed> maps = keyed(a);
    return std::pair(std::inclusive_scan(policy..., ALL(maps), maps.begin(), compose, Keyed{3, 4}) == maps.end(), maps);
  });
}

void check_sorts(Agreement& all) {
  all.check("sort", [](Words& a, Words& b, const auto&... policy) {
    std::vector<Keyed> elements = keyed(a);
    std::stable_sort(policy..., ALL(elements));
    std::sort(policy..., ALL(a));
    std::sort(policy..., b.rbegin(), b.rend());
    return elements;
  });
  all.check("partial sorts", [](Words& a, Words& b, const auto&... policy) {
    const std::ptrdiff_t third = std::ssize(a) / 3;
    Words least(third);
    const bool is_full = std::partial_sort_copy(policy..., ALL(a), ALL(least)) == least.end();
    std::partial_sort(policy..., a.begin(), a.begin() + third, a.end());
    std::sort(a.begin() + third, a.end());
    std::nth_element(policy..., b.begin(), b.begin() + third, b.end());
    std::sort(b.begin(), b.begin() + third);
    if (!b.empty()) std::sort(b.begin() + third + 1, b.end());
    return std::pair(is_full, least);
  });
}

void check_merges(Agreement& all) {
  all.check("merges and sets", [](Words& a, Words& b, const auto&... policy) {
    b.resize(b.size() / 2);
    std::ranges::sort(a);
    std::ranges::sort(b);
    std::vector<Keyed> x = keyed(a), y = keyed(b, 1 << 20);
    std::vector results(5, std::vector<Keyed>(x.size() + y.size()));
    const std::tuple sizes(
        std::merge(policy..., ALL(x), ALL(y), results[0].begin()) - results[0].begin(),
        std::set_union(policy..., ALL(x), ALL(y), results[1].begin()) - results[1].begin(),
        std::set_intersection(policy..., ALL(x), ALL(y), results[2].begin()) - results[2].begin(),
        std::set_difference(policy..., ALL(x), ALL(y), results[3].begin()) - results[3].begin(),
        std::set_symmetric_difference(policy..., ALL(x), ALL(y), results[4].begin()) - results[4].begin(),
        std::includes(policy..., ALL(x), ALL(y)));
    x.insert(x.end(), ALL(y));
    std::inplace_merge(policy..., x.begin(), x.end() - std::ssize(y), x.end());
    return std::tuple(sizes, results, x);
  });
}

}  // namespace

int main() {
  Agreement all;
  for (const auto check :
       {check_loops, check_copies, check_reductions, check_searches, check_scans, check_sorts, check_merges})
    check(all);
  return all.status();
}
