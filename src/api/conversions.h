// Conversions between public and internal types.
#pragma once

#include <string_view>

#include <clview/camera.h>
#include <clview/image.h>

#include "core/image.h"
#include "scene/camera.h"

namespace clview::detail {

inline glm::dvec3 to_glm(const Vector3& vector) { return {vector[0], vector[1], vector[2]}; }
inline Vector3 to_public(glm::dvec3 vector) { return {vector.x, vector.y, vector.z}; }

Camera to_internal(const clview::Camera& camera);
clview::Camera to_public(const Camera& camera);

// Missing colour channels become 0, and missing alpha opaque. Throws UsageError, which calls the image `name`, if its
// shape is invalid.
FloatImage to_internal(const clview::Image& image, std::string_view name);
ByteImage to_internal(const SrgbImage& image, std::string_view name);

// Keeps the first `channel_count` channels.
clview::Image to_public(const FloatImage& image, int channel_count);
SrgbImage to_public(const ByteImage& image);

}  // namespace clview::detail
