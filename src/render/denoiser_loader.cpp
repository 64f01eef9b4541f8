#include "render/denoiser_loader.h"

namespace clview::detail {

DenoiserLoader::DenoiserLoader(const RendererOptions& options)
    : options_{options},
      filter_program_{options, [](const DeviceInfo& device,
                                  const KernelFeatures&) { return make_denoiser_program_request(device); }},
      feature_program_{options, make_feature_program_request} {}

void DenoiserLoader::request_program(const KernelFeatures& features) {
    filter_program_.request_program(KernelFeatures::all());
    if (feature_program_.request_program(features)) release_denoiser();
}

bool DenoiserLoader::poll_results() {
    const bool is_filter_built = filter_program_.poll_results();
    return (feature_program_.poll_results() || is_filter_built) && is_ready();
}

void DenoiserLoader::release_denoiser() {
    denoiser_.reset();
    has_changed_seed_ = false;
}

void DenoiserLoader::restart(TraceJob& job, const FilmSettings& film, int sample_limit, bool same_lighting) {
    if (!denoiser_)
        denoiser_.emplace(*options_.context, *filter_program_.get_program(), *feature_program_.get_program(),
                          options_.interactive);
    const bool moved = std::exchange(camera_, job.camera) != job.camera;
    has_changed_seed_ = moved && same_lighting && denoiser_->has_history() && sample_limit > 1;
    if (has_changed_seed_)
        job.settings.seed = static_cast<int>(static_cast<u32>(job.settings.seed) + ++camera_move_count_);
    denoiser_->restart(job, film, static_cast<u32>(sample_limit), same_lighting);
}

}  // namespace clview::detail
