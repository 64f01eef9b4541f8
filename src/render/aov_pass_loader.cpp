#include "render/aov_pass_loader.h"

#include <glm/geometric.hpp>

namespace clview::detail {

void AovPassLoader::request_program(const KernelFeatures& features) {
    if (program_.request_program(features)) aov_pass_.reset();
}

bool AovPassLoader::poll_results() {
    if (!program_.poll_results()) return false;
    aov_pass_.emplace(*context_, *program_.get_program());
    return true;
}

std::vector<AovImage> AovPassLoader::read_aovs(const TraceJob& job, const FilmSettings& film, int sample_count) const {
    AovPass aov_pass{*context_, *program_.get_program()};
    aov_pass.restart(job, film, AovView::albedo);
    while (static_cast<int>(aov_pass.get_sample_count()) < sample_count) aov_pass.add_sample();

    const Buffer<glm::vec4> linear{*context_, "film", job.size.get_area()};
    const auto read_layer = [&](AovPass::Layer layer) {
        FloatImage image{job.size};
        aov_pass.get_film(layer).resolve(linear);
        linear.read(image.pixels);
        return image;
    };
    FloatImage normals = read_layer(AovPass::Layer::normal);
    for (glm::vec4& normal : normals.pixels)
        if (const float length = glm::length(glm::vec3{normal}); length > 0) normal /= length;
    std::vector<AovImage> aovs;
    aovs.push_back({"albedo", "RGB", read_layer(AovPass::Layer::color)});
    aovs.push_back({"normal", "XYZ", std::move(normals)});

    aov_pass.restart(job, film, AovView::depth);
    aov_pass.add_sample();
    aovs.push_back({"depth", "Z", read_layer(AovPass::Layer::depth)});
    return aovs;
}

}  // namespace clview::detail
