// Validates the objects of a scene from memory, and converts them to internal types. Each function throws UsageError
// that names the invalid field.
#pragma once

#include <clview/scene.h>

#include "scene/scene.h"

namespace clview::detail {

// Appends the material's texture, if any, to `images`.
Material convert_material(const clview::Material& material, std::vector<std::shared_ptr<const ByteImage>>& images);

Mesh convert_mesh(const clview::Mesh& mesh);
glm::dmat4 convert_transform(const clview::Transform& world_from_object);
PunctualLight convert_light(const Light& light);

}  // namespace clview::detail
