// Scenes, from files or from memory.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <clview/camera.h>
#include <clview/image.h>

namespace clview {

// Linear RGB with sRGB primaries.
using Color = std::array<float, 3>;

// An affine transform of column vectors, stored row by row: elements 3, 7 and 11 are the translation.
using Transform = std::array<double, 16>;
inline constexpr Transform identity_transform{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

// glTF's metallic-roughness model. Values are in [0, 1] unless stated otherwise.
struct Material {
    std::string name{};  // for the `material.NAME.*` settings
    Color base_color{0.8F, 0.8F, 0.8F};
    SrgbImage base_color_texture{};  // multiplies base_color; repeats, with UV (0, 0) at its top left
    float metallic = 0;
    float roughness = 0.5F;
    float specular = 1;  // 0 makes a dielectric Lambertian
    float ior = 1.5F;    // at least 1
    float transmission = 0;
    bool solid = false;  // a transmissive mesh bounds a volume and refracts; otherwise it is thin-walled
    float clearcoat = 0;
    float clearcoat_roughness = 0;
    Color emission{0, 0, 0};    // radiance, at least 0
    bool double_sided = false;  // back faces emit too; both sides always scatter
    bool unlit = false;         // shows the base colour regardless of the lighting
};

// A view of the caller's arrays. Each attribute is empty, or has one entry per vertex.
struct Mesh {
    std::string name{};                        // for the `object.NAME.*` settings
    std::span<const float> positions{};        // x, y, z
    std::span<const std::uint32_t> indices{};  // three per triangle, counter-clockwise from the front
    std::span<const float> normals{};          // x, y, z; empty for flat shading
    std::span<const float> uvs{};              // u, v
    std::span<const float> colors{};           // linear r, g, b, which multiply the base colour
    std::optional<int> material{};             // from Scene::add_material(); none for a default Material
    Transform world_from_object = identity_transform;
};

// A punctual light. An area light is a mesh with an emissive material.
struct Light {
    enum class Type { point, spot, directional };

    Type type = Type::point;
    Vector3 position{0, 0, 0};
    Vector3 direction{0, 0, -1};   // in which the light travels
    Color intensity{1, 1, 1};      // radiant intensity; irradiance for a directional light
    float inner_cone_degrees = 0;  // half angles of a spot light's falloff
    float outer_cone_degrees = 45;
};

struct Bounds {
    Vector3 min{};
    Vector3 max{};
};

// Geometry, materials, lights and an environment, in host memory. Copies are cheap and independent. Several threads and
// Renderers may use one Scene at a time if none modifies it. A function that throws leaves the scene unchanged.
class Scene {
public:
    // An empty scene.
    Scene();
    Scene(const Scene&) = default;
    Scene& operator=(const Scene&) = default;

    // Reads a model or a saved view. Throws Error with the name of the file that cannot be read.
    static Scene load(const std::filesystem::path& file);

    // Takes any inputs of `clview render`: models, an environment map, a saved view, or a user kernel and its images.
    // No files give the demo scene. They are read on first use, where loading overlaps compilation and can be
    // cancelled.
    static Scene open(const std::vector<std::filesystem::path>& files);

    // These copy their arguments, and throw UsageError naming the field that is invalid.
    int add_material(const Material& material);  // returns the value for Mesh::material
    void add_mesh(const Mesh& mesh);
    void add_light(const Light& light);

    // `source` is as for `--env`: "studio", "sky", "none", "R,G,B" or the path of an environment map. By default the
    // environment is chosen to suit the scene.
    void set_environment(const std::string& source);

    // These describe the scene in its rest pose, before any settings, and read its files if necessary.
    [[nodiscard]] std::uint64_t get_triangle_count() const;
    [[nodiscard]] Bounds get_bounds() const;

    struct Data;  // opaque

private:
    Data& get_unshared_data();

    std::shared_ptr<Data> data_;
};

}  // namespace clview
