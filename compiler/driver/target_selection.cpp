#include "compiler/driver/target_selection.hpp"

namespace weft::compiler {
namespace {

bool is_chip(const Target& target, StringRef name) {
  return !target.chip_prefix.empty() && name.starts_with(target.chip_prefix);
}

}  // namespace

ArrayRef<const Target*> all_targets() {
#define WEFT_ADDRESS_OF_TARGET(name) &name##_target(),
  static const Target* const targets[] = {WEFT_TARGETS_BY_PREFERENCE(WEFT_ADDRESS_OF_TARGET)};
#undef WEFT_ADDRESS_OF_TARGET
  return targets;
}

Expected<std::vector<SelectedTarget>> select_targets(StringRef list, const Triple& host, bool has_debug_information) {
  SmallVector<StringRef> names;
  SplitString(list, names, ", ");
  const bool wants_all = names.empty() || is_contained(names, "all");
  erase(names, "all");
  SmallVector<StringRef> known;
  for (const Target* each : all_targets()) known.push_back(to_string(each->kind));
  // The chip from nvcc's -arch selects no target, and yields to the chips that are named.
  const StringRef likely_chip = !names.empty() && names.back().consume_back(":likely") ? names.pop_back_val() : "";
  SmallVector<StringRef> required;
  for (StringRef& name : names) {
    if (!name.consume_back(":optional")) required.push_back(name);
    if (!is_contained(known, name) && none_of(all_targets(), [&](const Target* each) { return is_chip(*each, name); }))
      return createStringError("--weft-targets: this Weft has no target '" + name + "'; it has " + join(known, ", ") +
                               ", and chips such as sm_61 and gfx942");
  }

  std::vector<SelectedTarget> selected;
  for (const Target* each : all_targets()) {
    const StringRef own_name = to_string(each->kind);
    const auto is_own = [&](StringRef name) { return name == own_name || is_chip(*each, name); };
    if (host.isOSEmscripten() && each->kind != target::webgpu) {
      if (none_of(required, is_own)) continue;
      return createStringError("--weft-targets: a web page has no target but webgpu, and so not " + own_name);
    }
    if (none_of(names, is_own) && !(each->kind == target::check ? has_debug_information : wants_all)) continue;
    auto chips = filter_to_vector(names, [&](StringRef name) { return is_chip(*each, name); });
    if (chips.empty() && is_chip(*each, likely_chip) && !errorToBool(each->choose_chips(likely_chip, host).takeError()))
      chips = {likely_chip};
    const bool is_optional = is_contained(names, own_name) && !is_contained(required, own_name);
    selected.push_back({*each, {}, !is_optional && any_of(required, is_own)});
    if (each->choose_chips == nullptr) continue;
    if (Error error = each->choose_chips(chips, host).moveInto(selected.back().chips)) return error;
  }
  return selected;
}

}  // namespace weft::compiler
