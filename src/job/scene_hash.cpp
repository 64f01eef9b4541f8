#include "job/scene_hash.h"

#include <functional>
#include <type_traits>

#include <fmt/core.h>

#include "core/hash.h"

namespace clview::detail {
namespace {

// For scalars, enums and glm types, which have no padding.
template <typename Value>
    requires std::is_trivially_copyable_v<Value>
std::string encode_field(const Value& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <typename Element>
std::string encode_field(const std::vector<Element>& elements) {
    if (elements.empty()) return "";
    return compute_content_hash({reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(Element)});
}

std::string encode_field(const TextureRef& texture);

// Concatenates the label, length and bytes of each field that differs from that of a default-constructed Struct.
template <typename Struct>
class FieldHasher {
public:
    explicit FieldHasher(const Struct& object) : object_{&object} {}

    // `get_field` is a pointer to a member, or a function of the struct.
    FieldHasher& add(std::string_view label, auto get_field) {
        static const Struct defaults{};
        const std::string bytes = encode_field(std::invoke(get_field, *object_));
        if (bytes != encode_field(std::invoke(get_field, defaults)))
            text_ += fmt::format("{}:{}:{}", label, bytes.size(), bytes);
        return *this;
    }

    [[nodiscard]] std::string get_hash() const { return compute_content_hash(text_); }

private:
    const Struct* object_;
    std::string text_;
};

std::string encode_field(const TextureRef& texture) {
    if (!texture) return "";
    return FieldHasher{texture}
        .add("image", &TextureRef::image)
        .add("uv_set", &TextureRef::uv_set)
        .add("wrap_u", &TextureRef::wrap_u)
        .add("wrap_v", &TextureRef::wrap_v)
        .add("nearest", &TextureRef::nearest)
        .add("image_from_uv", &TextureRef::image_from_uv)
        .get_hash();
}

std::string hash_fields(const Mesh& mesh) {
    return FieldHasher{mesh}
        .add("positions", &Mesh::positions)
        .add("normals", &Mesh::normals)
        .add("uv0", [](const Mesh& object) -> const auto& { return object.uvs[0]; })
        .add("uv1", [](const Mesh& object) -> const auto& { return object.uvs[1]; })
        .add("tangents", &Mesh::tangents)
        .add("colors", &Mesh::colors)
        .add("triangles", &Mesh::triangles)
        .add("drawn_points", &Mesh::point_count)
        .add("drawn_lines", &Mesh::line_count)
        .get_hash();
}

template <typename Pixel>
std::string hash_fields(const Image<Pixel>& image) {
    return FieldHasher{image}.add("size", &Image<Pixel>::size).add("pixels", &Image<Pixel>::pixels).get_hash();
}

std::string hash_fields(const Material& material) {
    return FieldHasher{material}
        .add("base_color", &Material::base_color)
        .add("alpha", &Material::alpha)
        .add("base_color_map", &Material::base_color_map)
        .add("alpha_mode", &Material::alpha_mode)
        .add("alpha_cutoff", &Material::alpha_cutoff)
        .add("metallic", &Material::metallic)
        .add("roughness", &Material::roughness)
        .add("metallic_roughness_map", &Material::metallic_roughness_map)
        .add("specular", &Material::specular)
        .add("specular_map", &Material::specular_map)
        .add("specular_color", &Material::specular_color)
        .add("specular_color_map", &Material::specular_color_map)
        .add("ior", &Material::ior)
        .add("normal_map", &Material::normal_map)
        .add("normal_scale", &Material::normal_scale)
        .add("emission", &Material::emission)
        .add("emission_map", &Material::emission_map)
        .add("double_sided", &Material::double_sided)
        .add("transmission", &Material::transmission)
        .add("transmission_map", &Material::transmission_map)
        .add("solid", &Material::solid)
        .add("attenuation_color", &Material::attenuation_color)
        .add("attenuation_distance", &Material::attenuation_distance)
        .add("clearcoat", &Material::clearcoat)
        .add("clearcoat_map", &Material::clearcoat_map)
        .add("clearcoat_roughness", &Material::clearcoat_roughness)
        .add("clearcoat_roughness_map", &Material::clearcoat_roughness_map)
        .add("clearcoat_normal_map", &Material::clearcoat_normal_map)
        .add("clearcoat_normal_scale", &Material::clearcoat_normal_scale)
        .add("sheen_color", &Material::sheen_color)
        .add("sheen_color_map", &Material::sheen_color_map)
        .add("sheen_roughness", &Material::sheen_roughness)
        .add("sheen_roughness_map", &Material::sheen_roughness_map)
        .add("anisotropy", &Material::anisotropy)
        .add("anisotropy_radians", &Material::anisotropy_radians)
        .add("anisotropy_map", &Material::anisotropy_map)
        .add("iridescence", &Material::iridescence)
        .add("iridescence_map", &Material::iridescence_map)
        .add("iridescence_ior", &Material::iridescence_ior)
        .add("iridescence_min_nanometres", &Material::iridescence_min_nanometres)
        .add("iridescence_max_nanometres", &Material::iridescence_max_nanometres)
        .add("iridescence_thickness_map", &Material::iridescence_thickness_map)
        .add("unlit", &Material::unlit)
        .add("camera_only", &Material::camera_only)
        .add("cull_back_faces", &Material::cull_back_faces)
        .get_hash();
}

std::string hash_fields(const Instance& instance) {
    return FieldHasher{instance}
        .add("mesh", &Instance::mesh)
        .add("material", &Instance::material)
        .add("world_from_object", &Instance::world_from_object)
        .get_hash();
}

std::string hash_fields(const PunctualLight& light) {
    return FieldHasher{light}
        .add("kind", &PunctualLight::kind)
        .add("position", &PunctualLight::position)
        .add("direction", &PunctualLight::direction)
        .add("intensity", &PunctualLight::intensity)
        .add("inner_cone_radians", &PunctualLight::inner_cone_radians)
        .add("outer_cone_radians", &PunctualLight::outer_cone_radians)
        .add("range", &PunctualLight::range)
        .get_hash();
}

}  // namespace

template <typename Part>
const std::string& SceneHasher::get_cached_hash(const std::shared_ptr<const Part>& part) {
    std::string& hash = hashes_[part];
    if (hash.empty()) hash = hash_fields(*part);
    return hash;
}

std::string SceneHasher::hash_scene(const Scene& scene) {
    std::erase_if(hashes_, [](const auto& entry) { return entry.first.expired(); });
    std::string text;
    for (const auto& mesh : scene.meshes) text += "mesh:" + get_cached_hash(mesh);
    for (const auto& image : scene.images) text += "image:" + get_cached_hash(image);
    for (const Material& material : scene.materials) text += "material:" + hash_fields(material);
    for (const Instance& instance : scene.instances) text += "instance:" + hash_fields(instance);
    for (const PunctualLight& light : scene.lights) text += "light:" + hash_fields(light);
    return compute_content_hash(text);
}

std::string SceneHasher::hash_environment_map(const std::shared_ptr<const FloatImage>& map) {
    return get_cached_hash(map);
}

}  // namespace clview::detail
