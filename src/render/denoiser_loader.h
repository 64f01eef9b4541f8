#pragma once

#include "denoise/denoiser.h"
#include "render/auxiliary_program.h"

namespace clview::detail {

// Builds the denoiser's programs asynchronously, owns the Denoiser, and varies the seed while the camera moves.
class DenoiserLoader {
public:
    explicit DenoiserLoader(const RendererOptions& options);

    void request_program(const KernelFeatures& features);

    // Returns true once, when is_ready() becomes true.
    bool poll_results();

    // Frees the denoiser's device memory.
    void release_denoiser();

    [[nodiscard]] bool is_ready() const { return filter_program_.get_program() && feature_program_.get_program(); }
    [[nodiscard]] bool is_busy() const { return filter_program_.is_busy() || feature_program_.is_busy(); }
    [[nodiscard]] std::string get_error_message() const {
        return filter_program_.get_error_message() + feature_program_.get_error_message();
    }

    // Requires is_ready(). After a camera move, changes the seed of `job`, so that its samples are independent of the
    // reprojected history.
    void restart(TraceJob& job, const FilmSettings& film, int sample_limit, bool same_lighting);
    [[nodiscard]] bool has_changed_seed() const { return has_changed_seed_; }

    // Null before restart() and after release_denoiser().
    [[nodiscard]] Denoiser* get_denoiser() { return denoiser_ ? &*denoiser_ : nullptr; }
    [[nodiscard]] const Denoiser* get_denoiser() const { return denoiser_ ? &*denoiser_ : nullptr; }

private:
    RendererOptions options_;
    AuxiliaryProgram filter_program_, feature_program_;
    std::optional<Denoiser> denoiser_;

    Camera camera_;
    u32 camera_move_count_ = 0;
    bool has_changed_seed_ = false;
};

}  // namespace clview::detail
