#include "runtime/backends/cuda/specialiser.hpp"

#include <algorithm>

namespace weft::runtime::cuda {
namespace {

struct Store {
  std::vector<Specialisation> specialisations;

  void fields(auto& visit) { visit(1, "specialisations", specialisations); }
};

}  // namespace

std::vector<Specialisation> Specialiser::stored() const {
  Store store;
  image::archive::read(cache_.load(key()).value_or(""), store);
  return std::move(store.specialisations);
}

std::optional<Folding> Specialiser::observe(const backend::Launch& launch) {
  const std::lock_guard lock(mutex_);
  if (launches_++ == 0) steady_ = Folding::of(variant_, launch);
  steady_.narrow_to(variant_, launch);
  if (launches_ != next_decision_) return std::nullopt;
  // Ever longer intervals bound the compiling for values that change now and then.
  next_decision_ *= 16;
  if (steady_.values.empty() || steady_ == requested_) return std::nullopt;
  return requested_ = steady_;
}

Specialisation Specialiser::compile(Folding folding) const {
  std::string code = compile_(folding.applied_to(variant_.code));
  return {std::move(folding), std::move(code)};
}

void Specialiser::compile_and_store(Folding folding) const {
  Store store{stored()};
  auto& known = store.specialisations;
  if (known.size() >= max_specialisations) {
    for (const Specialisation& each : known) folding.narrow_to(each.folding);
    known.pop_back();
  }
  // With no values, the entry serves every launch and so ends the learning.
  const auto place = std::ranges::find_if(
      known, [&](const Specialisation& each) { return each.folding.values.size() <= folding.values.size(); });
  known.insert(place, folding.values.empty() ? Specialisation() : compile(std::move(folding)));
  cache_.store(key(), image::archive::write(store));
}

}  // namespace weft::runtime::cuda
