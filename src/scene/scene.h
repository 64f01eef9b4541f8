// A static scene as plain data. Y is up.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include <glm/mat4x4.hpp>

#include "core/image.h"
#include "scene/camera.h"
#include "scene/material.h"

namespace clview::detail {

// An indexed triangle mesh with counter-clockwise front faces. Every index is valid, and each attribute is empty or has
// one entry per position.
struct Mesh {
    std::vector<glm::vec3> positions;
    std::vector<glm::vec3> normals;  // empty for flat shading
    std::array<std::vector<glm::vec2>, 2> uvs;
    std::vector<glm::vec4> tangents;  // w is the bitangent's sign; if empty, derived from the UVs
    std::vector<glm::vec4> colors;    // linear; multiplies the base colour and alpha
    std::vector<glm::uvec3> triangles;

    // If either is nonzero, the triangles are proxy geometry for that many points or line segments.
    u64 point_count = 0;
    u64 line_count = 0;
};

struct Instance {
    std::string name;
    u32 mesh = 0;
    u32 material = 0;
    glm::dmat4 world_from_object{1};
};

// A delta light, as in KHR_lights_punctual.
struct PunctualLight {
    enum class Kind { point, spot, directional };

    Kind kind = Kind::point;
    glm::dvec3 position{0};
    glm::vec3 direction{0, 0, -1};  // the direction of emission
    glm::vec3 intensity{1};         // radiant intensity; irradiance for a directional light
    float inner_cone_radians = 0;
    float outer_cone_radians = 0.7853982f;
    float range = 0;  // the cutoff distance; 0 for none
};

struct NamedCamera {
    std::string name;
    Camera camera;
};

// Meshes and images are shared, so a copy with a different pose or material is cheap.
struct Scene {
    std::vector<std::shared_ptr<const Mesh>> meshes;
    std::vector<std::shared_ptr<const ByteImage>> images;
    std::vector<Material> materials;
    std::vector<Instance> instances;
    std::vector<PunctualLight> lights;
    std::vector<NamedCamera> cameras;
};

struct Bounds {
    glm::dvec3 low{0};
    glm::dvec3 high{0};

    [[nodiscard]] glm::dvec3 get_center() const { return 0.5 * (low + high); }
    [[nodiscard]] double get_radius() const { return 0.5 * glm::length(high - low); }
};

inline const glm::dmat4 y_up_from_z_up{1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1};

// Counts each mesh once per instance.
u64 count_triangles(const Scene& scene);

// The bounds of the finite vertices of all triangles, or a point at the origin if there are none.
Bounds compute_world_bounds(const Scene& scene);

// Adds a mesh and one instance of it. An empty mesh is dropped.
void add_object(Scene& scene, std::string name, Mesh mesh, u32 material,
                const glm::dmat4& world_from_object = glm::dmat4{1});

// Returns the index of the material.
u32 add_material(Scene& scene, Material material);

// Appends the contents of `other`, and offsets its indices.
void append_scene(Scene& scene, const Scene& other);

}  // namespace clview::detail
