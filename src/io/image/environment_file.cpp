#include "io/image/environment_file.h"

#include <algorithm>
#include <array>
#include <optional>

#include <fmt/core.h>
#include <tbb/parallel_for.h>
#include <glm/glm.hpp>

#include "core/color.h"
#include "io/image/image_file.h"
#include "io/scanner.h"

namespace clview::detail {
namespace {

std::optional<glm::vec3> parse_radiance(const std::string& text) {
    Scanner scanner{text};
    glm::vec3 color{0};
    if (!scanner.read_number(color.r)) return {};
    if (scanner.is_line_exhausted()) return glm::vec3{color.r};
    for (float* channel : {&color.g, &color.b})
        if (scanner.is_line_exhausted() || !scanner.consume_character(',') || !scanner.read_number(*channel)) return {};
    return scanner.is_line_exhausted() ? std::optional{color} : std::nullopt;
}

bool is_built_in_environment(const std::string& source) {
    return source == "none" || source == "studio" || source == "sky" || parse_radiance(source);
}

// In the order +X, -X, +Y, -Y, +Z, -Z.
std::vector<fs::path> find_cube_face_files(const fs::path& directory) {
    static constexpr std::array<std::array<std::string_view, 3>, 6> suffixes{{{"posx", "px", "right"},
                                                                              {"negx", "nx", "left"},
                                                                              {"posy", "py", "top"},
                                                                              {"negy", "ny", "bottom"},
                                                                              {"posz", "pz", "front"},
                                                                              {"negz", "nz", "back"}}};
    std::vector<fs::path> images = list_directory(directory);
    std::erase_if(images, [](const fs::path& path) { return !is_image_file(path); });
    std::vector<fs::path> faces;
    for (const auto& names : suffixes) {
        const auto face = std::ranges::find_if(images, [&](const fs::path& image) {
            return std::ranges::any_of(
                names, [&](std::string_view name) { return to_lower_case(image.stem().string()).ends_with(name); });
        });
        if (face == images.end())
            throw Error{fmt::format(
                "Cannot read the cube map {}: a face is missing; expected an image whose stem ends in {}, {} or {}.",
                directory.string(), names[0], names[1], names[2])};
        faces.push_back(*face);
    }
    return faces;
}

// Bilinear lookup. `coordinates` are in [-1, 1] across the face.
glm::vec3 sample_cube_face(const FloatImage& face, glm::vec2 coordinates) {
    const glm::vec2 size{face.size.width, face.size.height};
    const glm::vec2 texel = glm::clamp((0.5f * coordinates + 0.5f) * size - 0.5f, glm::vec2{0}, size - 1.0f);
    const glm::ivec2 low{texel};
    const glm::ivec2 high = glm::min(low + 1, glm::ivec2{size} - 1);
    const glm::vec2 weight = texel - glm::vec2{low};
    const auto interpolate_row = [&](int y) { return glm::mix(face.at(low.x, y), face.at(high.x, y), weight.x); };
    return glm::mix(interpolate_row(low.y), interpolate_row(high.y), weight.y);
}

// An EXR stays premultiplied, which is the radiance that it adds to a black background.
Environment read_environment_image(const fs::path& path) {
    ColorImage image = read_color_image(path);
    const bool differs_from_film_1 = image.is_changed_by_metadata;
    return {convert_to_linear(std::move(image)), differs_from_film_1};
}

Environment read_cube_map(const fs::path& directory) {
    const std::vector<fs::path> files = find_cube_face_files(directory);
    std::array<Environment, 6> faces;
    tbb::parallel_for(size_t{0}, faces.size(), [&](size_t i) { faces[i] = read_environment_image(files[i]); });
    Environment environment =
        tabulate_environment(std::clamp(2 * faces[0].map.size.height, 64, 2048), [&](glm::vec3 direction) {
            direction.x = -direction.x;  // OpenGL cube maps are left-handed, and would appear mirrored
            const glm::vec3 size = glm::abs(direction);
            if (size.x >= size.y && size.x >= size.z)
                return sample_cube_face(faces[direction.x > 0 ? 0 : 1].map,
                                        {-direction.z / direction.x, -direction.y / size.x});
            if (size.y >= size.z)
                return sample_cube_face(faces[direction.y > 0 ? 2 : 3].map,
                                        {direction.x / size.y, direction.z / direction.y});
            return sample_cube_face(faces[direction.z > 0 ? 4 : 5].map,
                                    {direction.x / direction.z, -direction.y / size.z});
        });
    environment.differs_from_film_1 = std::ranges::any_of(faces, &Environment::differs_from_film_1);
    return environment;
}

}  // namespace

Environment load_environment(const std::string& source, SunPosition sun) {
    if (source == "none") return {};
    if (source == "studio") return make_studio_environment();
    if (source == "sky") return make_sky_environment(sun);
    if (const std::optional<glm::vec3> color = parse_radiance(source)) {
        if (!std::isfinite(luminance(*color)) || glm::any(glm::lessThan(*color, glm::vec3{0})))
            throw UsageError{
                fmt::format("The environment radiance is {}; expected finite, non-negative components.", source)};
        return make_uniform_environment(*color);
    }
    std::error_code ignored;
    if (!fs::exists(source, ignored))
        throw Error{fmt::format("Cannot read the environment {}: no such file.", source),
                    Hint{"Expected an image file, a cube map directory, R,G,B, studio, sky or none."}};
    Environment environment =
        fs::is_directory(source, ignored) ? read_cube_map(source) : read_environment_image(source);
    constexpr float max_float16 = 65504;  // a lower bound for a texel that overflowed float16
    for (glm::vec4& texel : environment.map.pixels)
        for (int i = 0; i < 3; ++i) texel[i] = texel[i] > 0 ? (std::isinf(texel[i]) ? max_float16 : texel[i]) : 0;
    return environment;
}

std::vector<fs::path> list_environment_files(const std::string& source) {
    if (is_built_in_environment(source)) return {};
    std::error_code ignored;
    return fs::is_directory(source, ignored) ? find_cube_face_files(source) : std::vector<fs::path>{source};
}

}  // namespace clview::detail
