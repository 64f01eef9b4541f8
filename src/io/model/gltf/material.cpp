#include <fmt/core.h>

#include "io/image/image_file.h"
#include "io/model/gltf/document.h"

namespace clview::detail::gltf {
namespace {

Wrap to_wrap_mode(int code) { return code == 33071 ? Wrap::clamp : code == 33648 ? Wrap::mirror : Wrap::repeat; }

class MaterialReader {
public:
    MaterialReader(const Document& document, LoadContext& context) : document_{document}, context_{context} {}

    Material read_material(const Json& source) {
        material_.name = source.value("name", "");
        const Json& pbr = get_member(source, "pbrMetallicRoughness");
        if (const Json& glossy = get_extension(source, "KHR_materials_pbrSpecularGlossiness");
            get_member(source, "extensions").contains("KHR_materials_pbrSpecularGlossiness")) {
            read_specular_glossiness(glossy);
        } else {
            read_base_color(pbr, "baseColorFactor", "baseColorTexture");
            material_.metallic = pbr.value("metallicFactor", 1.0f);
            material_.roughness = pbr.value("roughnessFactor", 1.0f);
            material_.metallic_roughness_map = read_texture(pbr, "metallicRoughnessTexture");
            read_dielectric(source);
        }
        const std::string alpha_mode = source.value("alphaMode", "OPAQUE");
        material_.alpha_mode = alpha_mode == "MASK"    ? AlphaMode::mask
                               : alpha_mode == "BLEND" ? AlphaMode::blend
                                                       : AlphaMode::opaque;
        material_.alpha_cutoff = source.value("alphaCutoff", 0.5f);
        material_.double_sided = source.value("doubleSided", false);
        material_.cull_back_faces = get_clview_extras(source).value("cullBackFaces", !material_.double_sided);
        material_.normal_map = read_texture(source, "normalTexture");
        material_.normal_scale = get_member(source, "normalTexture").value("scale", 1.0f);
        material_.emission = read_vector(source, "emissiveFactor", glm::vec3{0}) *
                             get_extension(source, "KHR_materials_emissive_strength").value("emissiveStrength", 1.0f);
        if (material_.emission != glm::vec3{0}) {
            material_.emission_map = read_texture(source, "emissiveTexture");
            if (source.contains("emissiveTexture") && !material_.emission_map)
                material_.emission = {};  // otherwise the whole surface would emit
        }
        material_.unlit = get_member(source, "extensions").contains("KHR_materials_unlit");
        if (material_.unlit) material_.emission = {};
        read_layers(source);
        return material_;
    }

private:
    using ImageTransform = std::function<void(ByteImage&)>;

    void read_base_color(const Json& owner, const char* factor, const char* map) {
        const glm::vec4 color = read_vector(owner, factor, glm::vec4{1});
        material_.base_color = color;
        material_.alpha = color.a;
        material_.base_color_map = read_texture(owner, map);
    }

    // Specular-glossiness is a dielectric with an explicit reflectance at normal incidence (F0).
    void read_specular_glossiness(const Json& source) {
        constexpr float reflectance_at_default_ior = 0.04f;
        read_base_color(source, "diffuseFactor", "diffuseTexture");
        const float glossiness = std::clamp(source.value("glossinessFactor", 1.0f), 0.0f, 1.0f);
        material_.specular_color = read_vector(source, "specularFactor", glm::vec3{1}) / reflectance_at_default_ior;
        material_.specular_color_map = read_texture(source, "specularGlossinessTexture");
        material_.metallic_roughness_map =
            read_texture(source, "specularGlossinessTexture", fmt::format(" as glossiness {}", glossiness),
                         [glossiness](ByteImage& image) {
                             for (glm::u8vec4& texel : image.pixels)
                                 texel.g = static_cast<u8>(255.5f - glossiness * static_cast<float>(texel.a));
                         });
        material_.roughness = material_.metallic_roughness_map ? 1 : 1 - glossiness;
    }

    void read_dielectric(const Json& source) {
        constexpr float mirror_ior = 1000;  // an IOR of 0 in the file means infinity
        const float ior = get_extension(source, "KHR_materials_ior").value("ior", 1.5f);
        material_.ior = ior == 0 ? mirror_ior : ior;

        const Json& specular = get_extension(source, "KHR_materials_specular");
        material_.specular = specular.value("specularFactor", 1.0f);
        material_.specular_map = read_texture(specular, "specularTexture");
        material_.specular_color = read_vector(specular, "specularColorFactor", glm::vec3{1});
        material_.specular_color_map = read_texture(specular, "specularColorTexture");

        const Json& transmission = get_extension(source, "KHR_materials_transmission");
        material_.transmission = transmission.value("transmissionFactor", 0.0f);
        material_.transmission_map = read_texture(transmission, "transmissionTexture");

        // thicknessFactor is a hint for rasterisers; the path tracer uses the geometric thickness.
        const Json& volume = get_extension(source, "KHR_materials_volume");
        material_.solid = volume.value("thicknessFactor", 0.0f) > 0;
        material_.attenuation_color = read_vector(volume, "attenuationColor", glm::vec3{1});
        material_.attenuation_distance = volume.value("attenuationDistance", material_.attenuation_distance);
    }

    void read_layers(const Json& source) {
        const Json& coat = get_extension(source, "KHR_materials_clearcoat");
        material_.clearcoat = coat.value("clearcoatFactor", 0.0f);
        material_.clearcoat_map = read_texture(coat, "clearcoatTexture");
        material_.clearcoat_roughness = coat.value("clearcoatRoughnessFactor", 0.0f);
        material_.clearcoat_roughness_map = read_texture(coat, "clearcoatRoughnessTexture");
        material_.clearcoat_normal_map = read_texture(coat, "clearcoatNormalTexture");
        material_.clearcoat_normal_scale = get_member(coat, "clearcoatNormalTexture").value("scale", 1.0f);

        const Json& sheen = get_extension(source, "KHR_materials_sheen");
        material_.sheen_color = read_vector(sheen, "sheenColorFactor", glm::vec3{0});
        material_.sheen_color_map = read_texture(sheen, "sheenColorTexture");
        material_.sheen_roughness = sheen.value("sheenRoughnessFactor", 0.0f);
        material_.sheen_roughness_map = read_texture(sheen, "sheenRoughnessTexture");

        const Json& anisotropy = get_extension(source, "KHR_materials_anisotropy");
        material_.anisotropy = anisotropy.value("anisotropyStrength", 0.0f);
        material_.anisotropy_radians = anisotropy.value("anisotropyRotation", 0.0f);
        material_.anisotropy_map = read_texture(anisotropy, "anisotropyTexture");

        const Json& thin_film = get_extension(source, "KHR_materials_iridescence");
        material_.iridescence = thin_film.value("iridescenceFactor", 0.0f);
        material_.iridescence_map = read_texture(thin_film, "iridescenceTexture");
        material_.iridescence_ior = thin_film.value("iridescenceIor", 1.3f);
        material_.iridescence_min_nanometres = thin_film.value("iridescenceThicknessMinimum", 100.0f);
        material_.iridescence_max_nanometres = thin_film.value("iridescenceThicknessMaximum", 400.0f);
        material_.iridescence_thickness_map = read_texture(thin_film, "iridescenceThicknessTexture");
    }

    TextureRef read_texture(const Json& owner, const char* key, const std::string& transform_name = "",
                            const ImageTransform& transform_image = {}) {
        const Json& texture_info = get_member(owner, key);
        if (texture_info.empty()) return {};
        const Json& texture = document_.get_entry("textures", texture_info.at("index"));
        const Json& webp = get_extension(texture, "EXT_texture_webp");
        const Json& source_owner = webp.contains("source") ? webp : texture;
        if (!source_owner.contains("source")) {
            context_.add_warning(
                fmt::format("textures[{}] is ignored: field 'source' is missing; expected it in the texture or in "
                            "EXT_texture_webp.",
                            texture_info["index"].get<size_t>()));
            return {};
        }
        TextureRef result{.image = request_image(source_owner["source"], transform_name, transform_image)};
        if (texture.contains("sampler")) {
            const Json& sampler = document_.get_entry("samplers", texture["sampler"]);
            result.wrap_u = to_wrap_mode(sampler.value("wrapS", 0));
            result.wrap_v = to_wrap_mode(sampler.value("wrapT", 0));
            result.nearest = sampler.value("magFilter", 0) == 9728;
        }
        const Json& transform = get_extension(texture_info, "KHR_texture_transform");
        const float angle = transform.value("rotation", 0.0f);
        const glm::vec2 scale = read_vector(transform, "scale", glm::vec2{1});
        result.image_from_uv = {scale.x * glm::vec2{std::cos(angle), -std::sin(angle)},
                                scale.y * glm::vec2{std::sin(angle), std::cos(angle)},
                                read_vector(transform, "offset", glm::vec2{0})};
        result.uv_set = transform.value("texCoord", texture_info.value("texCoord", 0));
        return result;
    }

    // The request references the document, which must outlive it.
    int request_image(const Json& index, const std::string& transform_name, const ImageTransform& transform_image) {
        const Json& image = document_.get_entry("images", index);
        std::string name = fmt::format("image {} of {}", index.get<int>(), context_.path.string());
        std::function<ByteImage()> decode;
        if (image.contains("bufferView")) {
            decode = [name, bytes = document_.get_buffer_view(image["bufferView"])] {
                return decode_byte_image(bytes, name);
            };
        } else if (const std::string_view uri = image.at("uri").get_ref<const std::string&>();
                   uri.starts_with("data:")) {
            decode = [name, uri] { return decode_byte_image(decode_data_uri(uri), name); };
        } else if (const std::optional<fs::path> file = find_uri(context_, std::string{uri}, "texture")) {
            name = file->string();
            decode = [path = *file] { return read_byte_image(path); };
        } else {
            return -1;
        }
        return context_.request_image(name + transform_name, [decode, transform_image] {
            ByteImage decoded = decode();
            if (transform_image) transform_image(decoded);
            return decoded;
        });
    }

    const Document& document_;
    LoadContext& context_;
    Material material_;
};

// UV sets 0 and 1 keep their slots. A higher set takes a slot that the material does not use.
UvSets assign_uv_slots(Material& material, LoadContext& context) {
    UvSets sets{0, 1};
    std::array<bool, 2> is_slot_used{};
    for (const auto map : material_maps)
        if (const TextureRef& texture_info = material.*map;
            texture_info && (texture_info.uv_set == 0 || texture_info.uv_set == 1))
            is_slot_used[texture_info.uv_set] = true;
    for (const auto map : material_maps) {
        TextureRef& texture_info = material.*map;
        if (!texture_info) continue;
        auto slot = std::ranges::find(sets, texture_info.uv_set) - sets.begin();
        if (slot == 2) slot = std::ranges::find(is_slot_used, false) - is_slot_used.begin();
        if (slot == 2) {
            context.add_warning(
                fmt::format("The material {} uses more than two UV sets; a texture is ignored.", material.name));
            texture_info = {};
            continue;
        }
        sets[slot] = texture_info.uv_set;
        is_slot_used[slot] = true;
        texture_info.uv_set = static_cast<int>(slot);
    }
    return sets;
}

}  // namespace

std::pair<u32, UvSets> add_gltf_material(const Document& document, const Json& index, LoadContext& context) {
    const Json unspecified = Json::object();
    Material material = MaterialReader{document, context}.read_material(
        index.is_null() ? unspecified : document.get_entry("materials", index));
    if (material.name.empty())
        material.name = index.is_null() ? "default" : fmt::format("material {}", index.get<int>());
    const UvSets sets = assign_uv_slots(material, context);
    return {add_material(context.model.scene, std::move(material)), sets};
}

}  // namespace clview::detail::gltf
