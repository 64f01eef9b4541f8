#include <fmt/core.h>

#include "io/model/gltf/document.h"
#include "io/scanner.h"

namespace clview::detail::gltf {
namespace {

Channel read_channel(const Document& document, const Json& sampler, u32 node, Channel::Target target) {
    Channel channel{.node = node, .target = target};
    const std::string interpolation = sampler.value("interpolation", "LINEAR");
    if (interpolation == "STEP") channel.interpolation = Channel::Interpolation::step;
    if (interpolation == "CUBICSPLINE") channel.interpolation = Channel::Interpolation::cubic_spline;
    channel.seconds = document.get_accessor(sampler.at("input")).read_elements<float>();
    channel.values = document.get_accessor(sampler.at("output")).read_components();
    return channel;
}

bool is_channel_valid(const Channel& channel) {
    const size_t slots =
        channel.seconds.size() * (channel.interpolation == Channel::Interpolation::cubic_spline ? 3 : 1);
    if (slots == 0 || !std::ranges::all_of(channel.seconds, [](float time) { return std::isfinite(time); }) ||
        !std::ranges::is_sorted(channel.seconds))
        return false;
    if (channel.target == Channel::Target::morph_weights) return channel.values.size() % slots == 0;
    return channel.values.size() == slots * (channel.target == Channel::Target::rotation ? 4 : 3);
}

}  // namespace

std::vector<Animation> read_animations(const Document& document, LoadContext& context) {
    static const std::map<std::string, Channel::Target> targets{{"translation", Channel::Target::translation},
                                                                {"rotation", Channel::Target::rotation},
                                                                {"scale", Channel::Target::scale},
                                                                {"weights", Channel::Target::morph_weights}};
    std::vector<Animation> animations;
    for (const Json& source : get_member(document.json, "animations")) {
        Animation animation{source.value("name", fmt::format("animation {}", animations.size()))};
        const Json& samplers = get_member(source, "samplers");
        for (const Json& entry : get_member(source, "channels")) {
            const Json& target = entry.at("target");
            const auto kind = targets.find(target.at("path"));
            if (kind == targets.end() || !target.contains("node")) {
                context.add_warning(
                    fmt::format("A channel of the animation '{}' is ignored: target.path is {}; expected translation, "
                                "rotation, scale or weights, with a target.node.",
                                animation.name, quote_input(target.at("path").get<std::string>())));
                continue;
            }
            Channel channel = read_channel(
                document, samplers.at(read_index(entry.at("sampler"), samplers.size(), "samplers")),
                read_index(target["node"], get_member(document.json, "nodes").size(), "nodes"), kind->second);
            if (is_channel_valid(channel))
                animation.channels.push_back(std::move(channel));
            else
                context.add_warning(
                    fmt::format("A channel of the animation '{}' is ignored: its sampler has {} input times and {} "
                                "output components; expected finite, ascending times and one output for each.",
                                animation.name, channel.seconds.size(), channel.values.size()));
        }
        if (!animation.channels.empty()) animations.push_back(std::move(animation));
    }
    return animations;
}

}  // namespace clview::detail::gltf
