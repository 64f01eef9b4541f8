#pragma once

#include <optional>

#include "film/film.h"
#include "integrator/adaptive_sampler.h"
#include "integrator/trace_job.h"
#include "shared/aov.h"

namespace clview::detail {

enum class AovView {
    shadow_catcher = AOV_SHADOW_CATCHER,
    albedo = AOV_ALBEDO,
    normal = AOV_NORMAL,
    depth = AOV_DEPTH,
    uv = AOV_UV,
    wireframe = AOV_WIREFRAME,
    cost = AOV_COST,
};

ProgramRequest make_aov_program_request(const DeviceInfo& device, const KernelFeatures& features);

struct PickedTriangle {
    u32 triangle = 0;  // the argument of PackedMesh::find_instance
    glm::dvec3 position{0};
};

// The AOV pass: traces camera rays only, with the path tracer's sample positions and pixel filter.
class AovPass {
public:
    // `color` holds the AovView. `depth` holds the distance along the view direction (0 for the environment) and the
    // coverage. AovView::shadow_catcher stores other data in the layers, but the same coverage.
    enum class Layer { color, normal, depth };

    AovPass(Context& context, const Program& program);

    void restart(TraceJob job, FilmSettings film, AovView view = AovView::albedo);

    // Enqueues one more sample per pixel, or the next `max_path_count` paths of it.
    void add_sample(u32 max_path_count = UINT32_MAX);
    [[nodiscard]] u32 get_sample_count() const { return sampler_.get_sample_count(); }

    Film& get_film(Layer layer) { return films_[static_cast<size_t>(layer)]; }

    // After samples of AovView::shadow_catcher: applies the floor shadow and, if it is composited, the backdrop to
    // `linear`. A `denoised` image must have been denoised with the depth layer's sums. `display_gain` is the exposure
    // gain that it will be displayed with, in which case a color backdrop is left to the display transform; pass 0 for
    // a linear image.
    void composite_shadow_catcher(const Buffer<glm::vec4>& linear, bool denoised, float display_gain);

    // The first hit at `image_point`, from (0, 0) at the top left to (1, 1). Blocks on the queue.
    std::optional<PickedTriangle> pick_triangle(const TraceJob& job, glm::vec2 image_point);

private:
    using Samples = Buffer<CameraSample>;

    using Pixels = Buffer<glm::vec4>;

    const Pixels& compute_shadows(bool denoised);

    Context* context_;
    Buffer<ShadingTables> tables_;
    AdaptiveSampler sampler_;
    SceneKernel<Buffer<SampleRun>, Samples, Samples, Samples, u32, float> trace_aovs_;
    SceneKernel<Buffer<SampleRun>, Samples, Samples, Samples, float, u32> trace_shadow_catcher_;
    SceneKernel<glm::vec2, Buffer<PickedPoint>> pick_;
    Kernel<Pixels, Pixels, Pixels, float, u32> resolve_shadow_;
    Kernel<Pixels, Pixels, int, int, int> filter_shadow_;
    Kernel<Pixels, Pixels, Pixels, Pixels, CompositeParams> composite_;
    std::array<Pixels, 2> shadows_;
    TraceJob job_;
    TraceFrame frame_{};
    AovView view_ = AovView::albedo;
    std::array<Samples, 3> samples_;
    std::vector<Film> films_;
};

}  // namespace clview::detail
