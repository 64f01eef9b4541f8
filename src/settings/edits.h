// Edits of a loaded scene, stored as setting values: object.Chair.scale, material.2.roughness. part_keys.h defines the
// middle component.
#pragma once

#include "core/log_message.h"
#include "params/values.h"
#include "scene/scene.h"

namespace clview::detail {

enum class UpAxis { y, z, automatic };  // automatic is applied by the loaders

// Maps the key of each edit that addresses its part by index to the equivalent name key: object.1.scale to
// object.Chair.scale.
using NamedEditKeys = std::map<std::string, std::string>;

// The object under a pixel.
struct PickedObject {
    std::string name;
    std::string material;
    glm::dvec3 position{0};
    std::vector<OwnedParam> params;  // its edit params, at their defaults

    void serialize(auto& archive) { archive(name, material, position, params); }
};

inline constexpr ParamFlags edit_param_flags = ParamFlags::input_specific;

bool is_edit_key(std::string_view key);

Values select_edits(const Values& values);

// The keys of the edits among `values` that address their part by index.
std::vector<std::string> find_index_edit_keys(const Values& values);

// Returns the part keys of `instance` and its material, and their edit params at the defaults.
PickedObject describe_picked_object(const Scene& scene, u32 instance, glm::dvec3 position);

struct EditedScene {
    Scene scene;
    std::vector<u32> source_indices;  // for each instance, its index in the unedited scene
    NamedEditKeys named_edit_keys;
};

// Throws UsageError for a malformed edit. Keys that match no part are appended to `unused_keys`, since the model may
// have been exported with other objects. An index key overrides the name key of the same part and property.
EditedScene apply_edits(Scene scene, const Values& edits, UpAxis up, std::vector<std::string>& unused_keys);

// `values` with each index key of `named_keys` replaced by its name key. The edited scene stays the same.
Values rename_index_edits(Values values, const NamedEditKeys& named_keys);

// `stored_keys` are the index keys read from a saved view, whose model may have been exported again since. Logs the
// name of the part to which each applies now. A name key for the same part and property takes precedence, and the index
// key is then erased from `values`; returns whether any was erased.
bool review_stored_index_edits(Values& values, const std::vector<std::string>& stored_keys,
                               const NamedEditKeys& named_keys, std::vector<LogMessage>& messages);

}  // namespace clview::detail
