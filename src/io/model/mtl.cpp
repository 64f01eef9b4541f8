#include "io/model/mtl.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <glm/gtc/constants.hpp>

#include "io/image/image_file.h"
#include "io/model/color_texture.h"
#include "io/model/referenced_files.h"
#include "io/model/texture_baking.h"
#include "io/scanner.h"

namespace clview::detail {
namespace {

std::string_view strip_comment(std::string_view text) {
    return trim_whitespace(text.substr(0, std::min(text.find(" #"), text.find("\t#"))));
}

std::string_view strip_quotes(std::string_view text) {
    return text.size() >= 2 && text.front() == '"' && text.back() == '"' ? text.substr(1, text.size() - 2) : text;
}

float get_brightest_channel(glm::vec3 color) { return std::max({color.r, color.g, color.b}); }

struct MtlMap {
    fs::path file;
    TextureRef texture;
    float bump_scale = 1;
    std::optional<int> channel;

    [[nodiscard]] std::string get_cache_key() const {
        return fmt::format("{} {}", file.string(), channel.value_or(-1));
    }
    [[nodiscard]] ByteImage read_scalar_map() const { return make_scalar_map(read_byte_image(file), channel); }
};

// Translates one MTL definition to a Material, by the rules in docs/materials.md.
class MtlTranslator {
public:
    MtlTranslator(LoadContext& context, std::string name, MtlLibrary::Definition definition)
        : context_{context}, definition_{std::move(definition)}, material_{.name = std::move(name)} {}

    Material translate_material() && {
        const int illumination = static_cast<int>(std::clamp(extract_number("illum").value_or(2), 0.0f, 10.0f));
        translate_color_and_opacity();
        translate_reflection(illumination);
        translate_transparency(illumination);
        translate_pbr_statements();

        const std::optional<MtlMap> emission_map = extract_map({"map_ke"});
        material_.emission = extract_color("ke").value_or(glm::vec3{0});
        if (emission_map && material_.emission == glm::vec3{0}) material_.emission = glm::vec3{1};
        if (emission_map) material_.emission_map = request_color_texture(*emission_map);
        if (const std::optional<MtlMap> bump = extract_map({"norm", "map_kn", "map_bump", "bump"})) {
            material_.normal_map = request_baked_texture(*bump, "bump " + bump->get_cache_key(), [file = bump->file] {
                return convert_bump_to_normal_map(read_byte_image(file));
            });
            material_.normal_scale = bump->bump_scale;
        }
        // Ambient terms and reflection maps approximate global illumination, so they are ignored without a warning.
        for (const char* keyword : {"ka", "map_ka", "refl", "map_refl", "sharpness", "tf", "kt"})
            extract_statement(keyword);
        for (const auto& [keyword, text] : definition_.statements)
            context_.add_warning(fmt::format("The MTL statement \"{}\" is not supported.", keyword));
        return std::move(material_);
    }

    void find_textures() {
        static const std::set<std::string> without_prefix{"bump", "decal", "disp", "norm", "refl"};
        for (const auto& [keyword, text] : definition_.statements)
            if (keyword.starts_with("map_") || without_prefix.contains(keyword)) parse_map(text);
    }

private:
    void translate_color_and_opacity() {
        const bool has_diffuse_statement = definition_.statements.contains("map_kd");
        const std::optional<MtlMap> diffuse = extract_map({"map_kd"});
        const std::optional<MtlMap> opacity = extract_map({"map_d", "map_opacity"});
        material_.base_color = extract_color("kd").value_or(glm::vec3{diffuse ? 1.0f : 0.8f});
        // With map_Kd, Maya writes a black Kd, and Blender a Kd that the texture replaces.
        if (has_diffuse_statement && (material_.base_color == glm::vec3{0} || definition_.from_blender))
            material_.base_color = glm::vec3{diffuse ? 1.0f : 0.8f};
        if (opacity) {
            const fs::path file = diffuse ? diffuse->file : fs::path{};
            material_.base_color_map = request_baked_texture(
                diffuse.value_or(*opacity), file.string() + " with alpha " + opacity->get_cache_key(),
                [&context = context_, file, mask = *opacity] {
                    if (file.empty()) return pack_color_and_opacity(white_texel, mask.read_scalar_map());
                    const ByteImage image = read_color_texture(context, file);
                    if (file != mask.file) return pack_color_and_opacity(image, mask.read_scalar_map());
                    return pack_color_and_opacity(image, make_scalar_map(image, mask.channel.value_or(3)));
                });
        } else if (diffuse) {
            material_.base_color_map = request_color_texture(*diffuse);
        }
        // Some exporters write "Tr 1" for opaque, so full transparency is treated as opaque.
        const float transparency = extract_number("tr").value_or(0);
        material_.alpha = extract_number("d").value_or(transparency < 1 ? 1 - transparency : 1);
        if (opacity || material_.alpha < 1) material_.alpha_mode = AlphaMode::blend;
    }

    void translate_reflection(int illumination) {
        const std::optional<MtlMap> specular_map = extract_map({"map_ks"});
        const glm::vec3 specular = extract_color("ks").value_or(glm::vec3{specular_map ? 1.0f : 0.0f});
        const float exponent = std::clamp(extract_number("ns").value_or(30), 0.0f, 1000.0f);
        material_.roughness =
            definition_.from_blender ? 1 - std::sqrt(exponent / 1000) : convert_shininess_to_roughness(exponent);
        if (const float ior = extract_number("ni").value_or(0); ior > 1) material_.ior = ior;

        // Ks 0.5 is the default dielectric reflectance, as in Blender.
        material_.specular = illumination < 2 ? 0 : std::min(2 * get_brightest_channel(specular), 1.0f);
        if (material_.specular > 0) material_.specular_color = specular / get_brightest_channel(specular);
        if (specular_map) material_.specular_color_map = request_color_texture(*specular_map);

        const bool is_ray_traced = illumination == 3 || (illumination >= 5 && illumination <= 8);
        if (definition_.from_blender) {
            if (is_ray_traced) material_.metallic = extract_color("ka").value_or(glm::vec3{1}).r;
        } else if (is_ray_traced) {
            if (exponent >= 100) material_.roughness = 0;
            if (get_brightest_channel(specular) <= get_brightest_channel(material_.base_color) ||
                material_.base_color_map)
                return;
            material_.metallic = 1;
            material_.base_color = specular + material_.base_color;
        }
    }

    void translate_transparency(int illumination) {
        // Maya writes illum 4 for every material, so illum 4 alone does not imply transmission.
        const bool refracts = illumination == 6 || illumination == 7;
        const bool is_thin_glass = (illumination == 4 || illumination == 9) && material_.alpha < 1;
        if (definition_.from_blender || (!refracts && !is_thin_glass)) return;
        material_.transmission = refracts ? 1 : 1 - material_.alpha;
        material_.solid = refracts;
        material_.metallic = 0;
        material_.specular = 1;
        material_.specular_color = glm::vec3{1};
        material_.alpha = 1;
        if (!refracts) return;
        // Exporters disagree on whether Tf is transmittance or absorption, so only its hue is used.
        const glm::vec3 filter = extract_color("tf").value_or(extract_color("kt").value_or(glm::vec3{1}));
        material_.base_color =
            get_brightest_channel(filter) > 0 ? filter / get_brightest_channel(filter) : glm::vec3{1};
    }

    void translate_pbr_statements() {
        std::optional<MtlMap> roughness_map = extract_map({"map_pr"});
        if (!roughness_map && definition_.from_blender) roughness_map = extract_map({"map_ns"});
        std::optional<MtlMap> metallic_map = extract_map({"map_pm"});
        if (!metallic_map && definition_.from_blender) metallic_map = extract_map({"map_refl", "refl"});
        const std::optional<float> roughness = extract_number("pr");
        if (roughness && material_.specular == 0 && !has_black_ks_) material_.specular = 1;
        material_.roughness = roughness_map ? 1 : roughness.value_or(material_.roughness);
        const float metallic = extract_number("pm").value_or(material_.metallic);
        material_.metallic = metallic_map ? 1 : metallic;
        if (roughness_map || metallic_map) {
            const std::string key =
                fmt::format("roughness {} metallic {}", roughness_map ? roughness_map->get_cache_key() : "",
                            metallic_map ? metallic_map->get_cache_key() : "");
            material_.metallic_roughness_map = request_baked_texture(
                roughness_map ? *roughness_map : *metallic_map, key, [roughness_map, metallic_map] {
                    return pack_roughness_and_metallic(roughness_map ? roughness_map->read_scalar_map() : white_texel,
                                                       metallic_map ? metallic_map->read_scalar_map() : white_texel);
                });
        }
        const std::optional<MtlMap> sheen = extract_map({"map_ps"});
        material_.sheen_color = extract_color("ps").value_or(glm::vec3{sheen ? 1.0f : 0.0f});
        material_.sheen_roughness = 0.5f;
        if (sheen) material_.sheen_color_map = request_color_texture(*sheen);
        material_.clearcoat = extract_number("pc").value_or(0);
        material_.clearcoat_roughness = extract_number("pcr").value_or(0);
        material_.anisotropy = extract_number("aniso").value_or(0);
        material_.anisotropy_radians = extract_number("anisor").value_or(0) * glm::two_pi<float>();
    }

    // Removes the statement, so that the remaining ones can be reported as unsupported.
    std::optional<std::string> extract_statement(const std::string& keyword) {
        auto statement = definition_.statements.extract(keyword);
        return statement ? std::optional{std::move(statement.mapped())} : std::nullopt;
    }

    std::optional<glm::vec3> extract_color(const std::string& keyword) {
        const std::optional<std::string> text = extract_statement(keyword);
        if (!text) return {};
        Scanner scanner{*text};
        glm::vec3 value{0};
        if (!scanner.read_number(value.r) || !scanner.is_at_word_end() || !std::isfinite(value.r)) {
            context_.add_warning(fmt::format(
                "The MTL statement \"{}\" of the material {} is ignored: its value is {}; expected a finite number.",
                keyword, material_.name, quote_input(*text)));
            return {};
        }
        if (!scanner.read_number(value.g) || !scanner.read_number(value.b)) value = glm::vec3{value.r};
        if (keyword == "ks") has_black_ks_ = value == glm::vec3{0};
        return value;
    }

    std::optional<float> extract_number(const std::string& keyword) {
        const std::optional<glm::vec3> value = extract_color(keyword);
        return value ? std::optional{value->r} : std::nullopt;
    }

    // Removes all `keywords`, and returns the first map whose file exists.
    std::optional<MtlMap> extract_map(std::initializer_list<const char*> keywords) {
        std::optional<MtlMap> first;
        for (const char* keyword : keywords)
            if (const std::optional<std::string> text = extract_statement(keyword); text && !text->empty() && !first)
                first = parse_map(*text);
        return first;
    }

    std::optional<MtlMap> parse_map(std::string_view text) {
        static const std::set<std::string> ignored{"-blendu", "-blendv", "-boost",     "-cc",
                                                   "-texres", "-type",   "-colorspace"};
        MtlMap result;
        glm::vec3 scale{1};
        glm::vec3 offset{0};
        Scanner scanner{text};
        const auto read_numbers = [&](glm::vec3& values) {
            Scanner lookahead = scanner;  // a file name may start with a digit
            float value = 0;
            for (int i = 0;
                 i < 3 && lookahead.read_number(value) && lookahead.is_at_word_end() && !lookahead.is_at_end(); ++i) {
                values[i] = value;
                scanner = lookahead;
            }
        };
        for (;;) {
            const Scanner before = scanner;
            const std::string option = to_lower_case(scanner.read_word());
            if (option == "-s") {
                read_numbers(scale);
            } else if (option == "-o") {
                read_numbers(offset);
            } else if (option == "-bm") {
                scanner.read_number(result.bump_scale);
            } else if (option == "-clamp") {
                result.texture.wrap_u = result.texture.wrap_v =
                    to_lower_case(scanner.read_word()) == "on" ? Wrap::clamp : Wrap::repeat;
            } else if (option == "-imfchan") {
                if (const size_t channel = std::string_view{"rgbm"}.find(scanner.read_word()); channel < 4)
                    result.channel = channel;
            } else if (glm::vec3 unused; option == "-t" || option == "-mm") {
                read_numbers(unused);
                context_.add_warning(fmt::format("The texture option {} is not supported.", option));
            } else if (ignored.contains(option)) {
                scanner.read_word();
            } else {
                scanner = before;
                break;
            }
        }
        const std::optional<fs::path> file =
            context_.resolve_file(strip_quotes(scanner.read_rest_of_line()), "texture", definition_.directory);
        if (!file) return {};
        result.file = *file;
        result.texture.image_from_uv = make_flipped_uv_transform(scale, offset);
        return result;
    }

    TextureRef request_color_texture(MtlMap source) {
        source.texture.image = context_.request_image_file(source.file);
        return source.texture;
    }

    TextureRef request_baked_texture(MtlMap source, const std::string& key, std::function<ByteImage()> create_image) {
        source.texture.image = context_.request_image(key, std::move(create_image));
        return source.texture;
    }

    LoadContext& context_;
    MtlLibrary::Definition definition_;
    Material material_;
    bool has_black_ks_ = false;
};

}  // namespace

MtlLibrary::MtlLibrary(LoadContext& context, const std::vector<std::string>& mtllib_lines, Material fallback)
    : context_{context}, fallback_{std::move(fallback)} {
    std::set<std::string_view> seen;
    for (const std::string& line : mtllib_lines) {
        // The format separates file names by spaces, but exporters also write a single name that contains spaces.
        const std::string_view argument = strip_quotes(strip_comment(line));
        if (argument.empty() || !seen.insert(argument).second) continue;
        std::vector<std::string_view> names = split_text(argument, " \t");
        if (!std::ranges::all_of(
                names, [](std::string_view name) { return get_lower_extension(strip_quotes(name)) == ".mtl"; }))
            names = {argument};
        for (const std::string_view name : names)
            if (const std::optional<fs::path> file = context.resolve_file(strip_quotes(name), "material library"))
                read_library(*file);
    }
}

void MtlLibrary::read_library(const fs::path& file) {
    try {
        const std::string bytes = read_file(file);
        Scanner scanner{strip_byte_order_mark(bytes)};
        const bool from_blender = scanner.get_remaining_text().starts_with("# Blender");
        Definition* current = nullptr;
        for (; !scanner.is_at_end(); scanner.skip_line()) {
            if (scanner.is_line_exhausted()) continue;
            const std::string keyword = to_lower_case(scanner.read_word());
            const std::string text{strip_comment(scanner.read_rest_of_line())};
            if (keyword == "newmtl") {
                const auto [entry, is_new] =
                    definitions_.try_emplace(text, Definition{{}, file.parent_path(), from_blender});
                current = is_new ? &entry->second : nullptr;
            } else if (current != nullptr) {
                current->statements[keyword] = text;
            }
        }
    } catch (const Error& error) {
        context_.add_warning(
            fmt::format("The material library {} is ignored: {}", file.filename().string(), error.what()));
    }
}

u32 MtlLibrary::get_material_index(const std::string& name) {
    if (const auto known = material_indices_.find(name); known != material_indices_.end()) return known->second;
    const std::string material_name{strip_comment(name)};
    auto definition = definitions_.find(material_name);
    if (definition == definitions_.end())
        definition = std::ranges::find(definitions_, to_lower_case(material_name),
                                       [](const auto& entry) { return to_lower_case(entry.first); });
    Material material = fallback_;
    if (definition != definitions_.end()) {
        material = MtlTranslator{context_, material_name, definition->second}.translate_material();
    } else if (!material_name.empty()) {
        context_.add_warning(
            fmt::format("The material {} is not defined; the default material is used.", material_name));
        material.name = material_name;
    }
    return material_indices_[name] = add_material(context_.model.scene, std::move(material));
}

void MtlLibrary::find_textures() {
    for (const auto& [name, definition] : definitions_) MtlTranslator{context_, name, definition}.find_textures();
}

void find_obj_references(LoadContext& context) {
    const std::string bytes = read_file(context.path);
    std::vector<std::string> mtllib_lines;
    for (Scanner scanner{strip_byte_order_mark(bytes)}; !scanner.is_at_end(); scanner.skip_line())
        if (!scanner.is_line_exhausted() && to_lower_case(scanner.read_word()) == "mtllib")
            mtllib_lines.emplace_back(scanner.read_rest_of_line());
    MtlLibrary{context, mtllib_lines, {}}.find_textures();
}

}  // namespace clview::detail
