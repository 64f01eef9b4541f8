#include "user_kernel/parse/argument_role.h"

#include <map>

#include "core/text.h"

namespace clview::detail {

std::string get_element_type(const ArgumentInfo& argument) {
    return std::string{trim_whitespace(argument.type.substr(0, argument.type.find('*')))};
}

bool is_image_argument(const ArgumentInfo& argument) {
    return argument.type.contains("image") && argument.type.ends_with("_t");
}

std::optional<ArgumentRole> find_fixed_role(const ArgumentInfo& argument, const UserKernelRequest& request) {
    if (!request.scene_defines.empty() && argument.name.starts_with("scene_") && argument.space == AddressSpace::global)
        return ArgumentRole::scene;
    static const std::map<std::string, ArgumentRole> roles{
        {"sampler_t", ArgumentRole::sampler},  {"Splats", ArgumentRole::splats},
        {"SplatHeader", ArgumentRole::splats}, {"ClviewWatchList", ArgumentRole::watch},
        {"CameraView", ArgumentRole::camera},  {"TraceFrame", ArgumentRole::scene}};
    const auto found = roles.find(get_element_type(argument));
    return found != roles.end() ? std::optional{found->second} : std::nullopt;
}

std::optional<ArgumentRole> find_role_by_name(const std::string& name, NumberType type) {
    static const std::map<std::string, ArgumentRole> integer_roles{{"width", ArgumentRole::width},
                                                                   {"w", ArgumentRole::width},
                                                                   {"cols", ArgumentRole::width},
                                                                   {"imagewidth", ArgumentRole::width},
                                                                   {"image_width", ArgumentRole::width},
                                                                   {"height", ArgumentRole::height},
                                                                   {"h", ArgumentRole::height},
                                                                   {"rows", ArgumentRole::height},
                                                                   {"imageheight", ArgumentRole::height},
                                                                   {"image_height", ArgumentRole::height},
                                                                   {"frame", ArgumentRole::frame},
                                                                   {"sample", ArgumentRole::sample},
                                                                   {"sample_index", ArgumentRole::sample},
                                                                   {"seed", ArgumentRole::seed},
                                                                   {"iteration", ArgumentRole::iteration}};
    static const std::map<std::string, ArgumentRole> float_roles{
        {"time", ArgumentRole::time}, {"time_step", ArgumentRole::time_step}, {"zoom", ArgumentRole::zoom}};
    static const std::map<std::string, ArgumentRole> vector_roles{{"size", ArgumentRole::size},
                                                                  {"resolution", ArgumentRole::size},
                                                                  {"jitter", ArgumentRole::jitter},
                                                                  {"mouse", ArgumentRole::mouse},
                                                                  {"pan", ArgumentRole::pan},
                                                                  {"tile_origin", ArgumentRole::tile_origin},
                                                                  {"full_size", ArgumentRole::full_size}};
    const std::string lower = to_lower_case(name);
    if (type.lane_count > 2) return lower == "mouse" ? std::optional{ArgumentRole::mouse} : std::nullopt;
    const auto& roles = type.lane_count == 2 ? vector_roles : type.is_float() ? float_roles : integer_roles;
    const auto found = roles.find(lower);
    return found != roles.end() ? std::optional{found->second} : std::nullopt;
}

}  // namespace clview::detail
