#include "tests/rocm/metadata.hpp"

#if __has_include(<amd_comgr/amd_comgr.h>)  // The linter reads this file even where it is not built.

#include <amd_comgr/amd_comgr.h>

#include <stdexcept>

namespace weft_test {
namespace {

void check(amd_comgr_status_t status, const std::string& wanted) {
  if (status != AMD_COMGR_STATUS_SUCCESS) throw std::runtime_error("comgr cannot read " + wanted);
}

class Node {
 public:
  explicit Node(amd_comgr_metadata_node_t handle) : handle_(handle) {}
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node() { amd_comgr_destroy_metadata(handle_); }

  bool has(const char* key) const {
    amd_comgr_metadata_node_t found{};
    if (amd_comgr_metadata_lookup(handle_, key, &found) != AMD_COMGR_STATUS_SUCCESS) return false;
    amd_comgr_destroy_metadata(found);
    return true;
  }

  Node operator[](const char* key) const {
    amd_comgr_metadata_node_t found{};
    check(amd_comgr_metadata_lookup(handle_, key, &found), key);
    return Node(found);
  }

  Node item(std::size_t index) const {
    amd_comgr_metadata_node_t found{};
    check(amd_comgr_index_list_metadata(handle_, index, &found), "a list's item");
    return Node(found);
  }

  std::size_t size() const {
    std::size_t count = 0;
    check(amd_comgr_get_metadata_list_size(handle_, &count), "a list");
    return count;
  }

  std::string text() const {
    std::size_t bytes = 0;
    check(amd_comgr_get_metadata_string(handle_, &bytes, nullptr), "a value");
    std::string value(bytes, '\0');
    check(amd_comgr_get_metadata_string(handle_, &bytes, value.data()), "a value");
    value.pop_back();
    return value;
  }

  std::uint64_t number() const { return std::stoull(text()); }

 private:
  amd_comgr_metadata_node_t handle_;
};

class Executable {
 public:
  Executable() { check(amd_comgr_create_data(AMD_COMGR_DATA_KIND_EXECUTABLE, &handle), "anything"); }
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;
  ~Executable() { amd_comgr_release_data(handle); }

  amd_comgr_data_t handle{};
};

}  // namespace

Metadata read_metadata(std::string_view code_object) {
  const Executable data;
  amd_comgr_metadata_node_t root_handle{};
  check(amd_comgr_set_data(data.handle, code_object.size(), code_object.data()), "the code object");
  check(amd_comgr_get_data_metadata(data.handle, &root_handle), "the code object's metadata");
  const Node root(root_handle);
  const Node kernels = root["amdhsa.kernels"];
  if (kernels.size() != 1) throw std::runtime_error("the code object does not have one kernel");
  const Node kernel = kernels.item(0);
  // This looks among the dynamic symbols, which only linking makes.
  amd_comgr_symbol_t descriptor{};
  check(amd_comgr_symbol_lookup(data.handle, kernel[".symbol"].text().c_str(), &descriptor), "the kernel's descriptor");

  const std::string target = root["amdhsa.target"].text(), stack = kernel[".uses_dynamic_stack"].text();
  Metadata metadata{.chip = target.substr(target.find("--") + 2),
                    .kernel = kernel[".name"].text(),
                    .arguments = {},
                    .argument_alignment = kernel[".kernarg_segment_align"].number(),
                    .max_group_threads = kernel[".max_flat_workgroup_size"].number(),
                    .shared_bytes = kernel[".group_segment_fixed_size"].number(),
                    .private_bytes = kernel[".private_segment_fixed_size"].number(),
                    .vector_registers = kernel[".vgpr_count"].number(),
                    .wave_size = kernel[".wavefront_size"].number(),
                    .dynamic_stack = stack != "0" && stack != "false"};
  const Node arguments = kernel[".args"];
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Node argument = arguments.item(i);
    metadata.arguments.push_back(
        {argument[".value_kind"].text(), argument[".offset"].number(), argument[".size"].number()});
  }
  if (kernel.has(".reqd_workgroup_size"))
    for (std::size_t axis = 0; axis < 3; ++axis)
      metadata.required_group_size[axis] = kernel[".reqd_workgroup_size"].item(axis).number();
  return metadata;
}

}  // namespace weft_test

#endif
