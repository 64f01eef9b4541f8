#include <cstring>

#include <assimp/material.h>
#include <fmt/core.h>

#include "core/color.h"
#include "io/image/image_file.h"
#include "io/model/assimp/import.h"
#include "io/model/color_texture.h"
#include "io/model/texture_baking.h"

namespace clview::detail {
namespace {

ByteImage copy_uncompressed_texture(const ImportedTexture& texture) {
    ByteImage image{texture.size};
    std::memcpy(image.pixels.data(), texture.bytes.data(), texture.bytes.size());
    for (glm::u8vec4& texel : image.pixels) std::swap(texel.r, texel.b);
    return image;
}

class AssimpMaterialReader {
public:
    AssimpMaterialReader(const ImportedMaterial& source, const ImportedScene& imported, LoadContext& context)
        : source_{source}, imported_{imported}, context_{context} {}

    Material read_material() {
        Material material{.name = get_string(AI_MATKEY_NAME)};
        const TextureSource color =
            find_texture({aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE}, TextureContent::color);
        const TextureSource opacity = find_texture({aiTextureType_OPACITY});
        const glm::vec4 diffuse =
            get_floats(AI_MATKEY_BASE_COLOR, get_floats(AI_MATKEY_COLOR_DIFFUSE, glm::vec4{0.7f, 0.7f, 0.7f, 1}));
        material.base_color = color ? glm::vec4{1} : diffuse;
        if (get_lower_extension(context_.path) == ".3mf")  // the only format that specifies sRGB
            for (int i = 0; i < 3; ++i) material.base_color[i] = linear_from_srgb(material.base_color[i]);
        // COLLADA exporters disagree on whether 0 or 1 is opaque, so an opacity of 0 is treated as 1.
        const float alpha = get_floats(AI_MATKEY_OPACITY, diffuse.a);
        material.alpha = alpha > 0 ? alpha : 1;
        material.alpha_mode = AlphaMode::blend;  // refined by choose_alpha_modes
        material.base_color_map =
            !opacity ? request_texture(color)
                     : request_texture(color, opacity, "alpha", [](const ByteImage& rgb, ByteImage mask) {
                           return pack_color_and_opacity(rgb, make_scalar_map(std::move(mask)));
                       });

        const TextureSource roughness_source = find_texture({aiTextureType_DIFFUSE_ROUGHNESS});
        const TextureSource metallic_source = find_texture({aiTextureType_METALNESS});
        const float shininess = get_floats(AI_MATKEY_SHININESS, 0.0f);
        material.roughness = roughness_source
                                 ? 1
                                 : get_floats(AI_MATKEY_ROUGHNESS_FACTOR,
                                              shininess > 0 ? convert_shininess_to_roughness(shininess) : 0.5f);
        material.metallic = metallic_source ? 1 : get_floats(AI_MATKEY_METALLIC_FACTOR, 0.0f);
        material.metallic_roughness_map =
            request_texture(roughness_source, metallic_source, "metallic", [](ByteImage a, ByteImage b) {
                return pack_roughness_and_metallic(make_scalar_map(std::move(a)), make_scalar_map(std::move(b)));
            });
        if (get_floats(AI_MATKEY_COLOR_SPECULAR, glm::vec3{1}) == glm::vec3{0} && !roughness_source)
            material.specular = 0;

        material.emission_map = request_texture(
            find_texture({aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE}, TextureContent::color));
        material.emission = material.emission_map ? glm::vec3{1} : get_floats(AI_MATKEY_COLOR_EMISSIVE, glm::vec3{0});
        material.double_sided = get_floats(AI_MATKEY_TWOSIDED, 0.0f) != 0;
        material.normal_map = request_texture(
            find_texture({aiTextureType_NORMALS, aiTextureType_NORMAL_CAMERA, aiTextureType_HEIGHT}), {}, "bump",
            [](ByteImage bump, const ByteImage& /*unused*/) { return convert_bump_to_normal_map(std::move(bump)); });
        for (const aiTextureType type : {aiTextureType_SPECULAR, aiTextureType_SHININESS, aiTextureType_DISPLACEMENT})
            if (!get_string(AI_MATKEY_TEXTURE(type, 0)).empty())
                context_.add_warning(fmt::format(
                    "The texture {} is ignored: specular, shininess and displacement maps are not supported.",
                    get_string(AI_MATKEY_TEXTURE(type, 0))));
        return material;
    }

private:
    enum class TextureContent { data, color };

    struct TextureSource {
        std::string key;
        TextureRef texture;
        std::function<ByteImage()> read_image = [] { return white_texel; };

        explicit operator bool() const { return !key.empty(); }
    };

    std::string get_string(const char* key, unsigned type, unsigned index) const {
        const auto found = source_.find(make_property_key(key, type, index));
        return found != source_.end() ? found->second.text : "";
    }

    // Components that the property lacks keep their values from `values`.
    template <typename Floats>
    Floats get_floats(const char* key, unsigned type, unsigned index, Floats values) const {
        const auto found = source_.find(make_property_key(key, type, index));
        if (found == source_.end()) return values;
        const std::vector<float>& stored = found->second.numbers;
        std::copy_n(stored.begin(), std::min(stored.size(), sizeof(Floats) / 4), reinterpret_cast<float*>(&values));
        return values;
    }

    TextureSource find_texture(std::initializer_list<aiTextureType> types,
                               TextureContent content = TextureContent::data) {
        const auto decode_image = [&context = context_, content](std::string_view bytes, const std::string& name) {
            return content == TextureContent::color ? decode_color_texture(context, bytes, name)
                                                    : decode_byte_image(bytes, name);
        };
        for (const aiTextureType type : types) {
            const std::string name = get_string(AI_MATKEY_TEXTURE(type, 0));
            if (name.empty()) continue;
            TextureSource found;
            if (imported_.embedded_textures.contains(name)) {
                const ImportedTexture* const embedded = &imported_.embedded_textures.at(name);
                found.key = fmt::format("{} in {}", name, context_.path.string());
                found.read_image = [decode_image, embedded, key = found.key] {
                    return embedded->size.height == 0 ? decode_image(embedded->bytes, key)
                                                      : copy_uncompressed_texture(*embedded);
                };
            } else if (const std::optional<fs::path> file = context_.resolve_file(name, "texture")) {
                found.key = file->string();
                found.read_image = [decode_image, path = *file] {
                    return decode_image(read_file(path), path.string());
                };
            }
            if (found && content == TextureContent::color) found.key += " as color";
            const auto to_wrap_mode = [](float mode) {
                return static_cast<int>(mode) == aiTextureMapMode_Clamp    ? Wrap::clamp
                       : static_cast<int>(mode) == aiTextureMapMode_Mirror ? Wrap::mirror
                                                                           : Wrap::repeat;
            };
            const aiUVTransform transform = get_floats(AI_MATKEY_UVTRANSFORM(type, 0), aiUVTransform{});
            found.texture = {
                .uv_set = get_floats(AI_MATKEY_UVWSRC(type, 0), 0.0f) == 1 ? 1 : 0,
                .wrap_u = to_wrap_mode(get_floats(AI_MATKEY_MAPPINGMODE_U(type, 0), 0.0f)),
                .wrap_v = to_wrap_mode(get_floats(AI_MATKEY_MAPPINGMODE_V(type, 0), 0.0f)),
                .image_from_uv = make_flipped_uv_transform({transform.mScaling.x, transform.mScaling.y},
                                                           {transform.mTranslation.x, transform.mTranslation.y})};
            if (transform.mRotation != 0)
                context_.add_warning(fmt::format("The UV rotation of the texture {} is not supported.", name));
            return found;
        }
        return {};
    }

    TextureRef request_texture(TextureSource source) {
        if (source) source.texture.image = context_.request_image(source.key, source.read_image);
        return source.texture;
    }

    // An absent source is a white texel.
    TextureRef request_texture(const TextureSource& a, const TextureSource& b, std::string_view operation,
                               const std::function<ByteImage(ByteImage, ByteImage)>& combine) {
        if (!a && !b) return {};
        return request_texture({fmt::format("{} {} {}", a.key, operation, b.key), (a ? a : b).texture,
                                [=] { return combine(a.read_image(), b.read_image()); }});
    }

    const ImportedMaterial& source_;
    const ImportedScene& imported_;
    LoadContext& context_;
};

}  // namespace

Material translate_assimp_material(const ImportedMaterial& material, const ImportedScene& imported,
                                   LoadContext& context) {
    return AssimpMaterialReader{material, imported, context}.read_material();
}

}  // namespace clview::detail
