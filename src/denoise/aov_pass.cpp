#include "denoise/aov_pass.h"
#include "device_scene/camera_view.h"

namespace clview::detail {
namespace {

// Slightly below the model, so that a face lying on the floor casts a shadow on it.
float get_floor_height(const TraceJob& job) {
    if (!job.shadow_catcher) return INFINITY;
    return static_cast<float>(job.shadow_catcher->low.y - 1e-4 * job.shadow_catcher->get_radius() - job.scene.origin.y);
}

// The distance in pixels from the base of `bounds` to the left, top, right and bottom border; negative outside.
glm::vec4 compute_footprint_margins(const Bounds& bounds, const Camera& camera, Size size) {
    const glm::vec2 half_size = 0.5F * glm::vec2{size.width, size.height};
    glm::vec4 margins{INFINITY};
    for (const double x : {bounds.low.x, bounds.high.x}) {
        for (const double z : {bounds.low.z, bounds.high.z}) {
            const CameraView view = make_camera_view(camera, size, {x, bounds.low.y, z});
            const auto project = [&](const float* axis) {
                return -glm::dot(glm::make_vec3(view.eye), glm::make_vec3(axis));
            };
            const float depth = view.orthographic_distance > 0 ? view.orthographic_distance : project(view.forward);
            const glm::vec2 offset = glm::vec2{project(view.right), -project(view.up)} * half_size.y /
                                     (view.half_height * std::max(depth, 1e-9F));
            margins = glm::min(margins, glm::vec4{half_size + offset, half_size - offset});
        }
    }
    return margins;
}

// The fade preserves the contact shadow: it narrows as the model nears a border, and vanishes as the model crosses it.
void set_border_fade(CompositeParams& composite, const TraceJob& job) {
    const Size size{composite.image_size[0], composite.image_size[1]};
    const glm::vec4 margins = compute_footprint_margins(*job.shadow_catcher, job.camera, size);
    const auto side = static_cast<float>(std::min(size.width, size.height));
    for (int border = 0; border < 4; ++border) {
        composite.fade_widths[border] = std::clamp(1.5F * margins[border], 0.08F * side, 0.2F * side);
        composite.fade_strengths[border] = std::clamp(2 + margins[border] / (0.25F * side), 0.0F, 1.0F);
    }
}

}  // namespace

ProgramRequest make_aov_program_request(const DeviceInfo& device, const KernelFeatures& features) {
    ProgramRequest request =
        make_scene_program_request("aov", load_embedded_source("aov/aov_pass.cl"), device.traits, features);
    request.defines.emplace("PREVIEW", "0");
    return request;
}

AovPass::AovPass(Context& context, const Program& program)
    : context_{&context},
      tables_{make_shading_tables(context, program)},
      sampler_{context},
      trace_aovs_{context, program, "trace_aovs", "aov"},
      trace_shadow_catcher_{context, program, "trace_shadow_catcher", "aov"},
      pick_{context, program, "pick_triangle", "aov"},
      resolve_shadow_{context, program, "resolve_shadow", "aov"},
      filter_shadow_{context, program, "filter_shadow", "aov"},
      composite_{context, program, "composite_shadow_catcher", "aov"} {}

void AovPass::restart(TraceJob job, FilmSettings film, AovView view) {
    job_ = std::move(job);
    if (view == AovView::depth) {  // a mean across an edge would be the depth of neither surface
        job_.camera.aperture = 0;
        film.filter = PixelFilter::box;
    }
    frame_ = make_trace_frame(job_);
    sampler_.restart(job_.size, false);
    frame_.path_count = sampler_.get_batch_path_count();
    view_ = view;
    if (!films_.empty() && films_.front().size() == job_.size) {
        for (Film& layer : films_) layer.clear(film);
        return;
    }
    films_.clear();
    for (Samples& samples : samples_) {
        ensure_capacity(*context_, samples, "samples", frame_.path_count);
        films_.emplace_back(*context_, job_.size, film);
    }
}

void AovPass::add_sample(u32 max_path_count) {
    if (frame_.first_path == 0) sampler_.begin_batch(1);
    frame_.path_count = std::min(max_path_count, sampler_.get_batch_path_count() - frame_.first_path);
    const SceneArguments scene{job_.scene, job_.environment, tables_, frame_};
    if (view_ == AovView::shadow_catcher)
        trace_shadow_catcher_.launch(frame_.path_count, 64, scene, sampler_.get_runs(), samples_[0], samples_[1],
                                     samples_[2], get_floor_height(job_), job_.settings.composites_backdrop() ? 0 : 1);
    else
        trace_aovs_.launch(frame_.path_count, 64, scene, sampler_.get_runs(), samples_[0], samples_[1], samples_[2],
                           static_cast<u32>(view_), job_.scene.radius);
    frame_.first_path = (frame_.first_path + frame_.path_count) % sampler_.get_batch_path_count();
    if (frame_.first_path > 0) return;
    for (size_t layer = 0; layer < films_.size(); ++layer) sampler_.add_batch(films_[layer], samples_[layer]);
    sampler_.end_batch(samples_[0]);
}

const AovPass::Pixels& AovPass::compute_shadows(bool denoised) {
    const size_t pixel_count = job_.size.get_area();
    for (Pixels& shadows : shadows_) ensure_capacity(*context_, shadows, "film", pixel_count);
    resolve_shadow_.launch(pixel_count, shadows_[0], get_film(Layer::normal).get_sums(),
                           get_film(Layer::depth).get_sums(), static_cast<float>(std::max(get_sample_count(), 1U)),
                           static_cast<u32>(pixel_count));
    for (int pass = 0; denoised && pass < SHADOW_FILTER_PASSES; ++pass) {
        filter_shadow_.launch(make_pixel_range(job_.size), shadows_[1], shadows_[0], job_.size.width, job_.size.height,
                              1 << pass);
        std::swap(shadows_[0], shadows_[1]);
    }
    return shadows_[0];
}

void AovPass::composite_shadow_catcher(const Buffer<glm::vec4>& linear, bool denoised, float display_gain) {
    const bool transparent = job_.settings.backdrop == Backdrop::transparent;
    const glm::vec3 backdrop = transparent ? glm::vec3{1} : job_.settings.backdrop_color;
    CompositeParams composite{.backdrop = {backdrop.r, backdrop.g, backdrop.b},
                              .gain = display_gain,
                              .backdrop_in_film = job_.settings.composites_backdrop() ? 0U : 1U,
                              .transparent = transparent ? 1U : 0U,
                              .denoised = denoised ? 1U : 0U,
                              .image_size = {frame_.image_size[0], frame_.image_size[1]},
                              .crop_origin = {job_.crop_origin.x, job_.crop_origin.y},
                              .crop_size = {job_.size.width, job_.size.height}};
    if (job_.shadow_catcher) set_border_fade(composite, job_);
    composite_.launch(make_pixel_range(job_.size), linear, get_film(Layer::color).get_sums(),
                      get_film(Layer::depth).get_sums(), job_.shadow_catcher ? compute_shadows(denoised) : Pixels{},
                      composite);
}

std::optional<PickedTriangle> AovPass::pick_triangle(const TraceJob& job, glm::vec2 image_point) {
    const Buffer<PickedPoint> result{*context_, "samples", 1};
    pick_.launch(1, 1, {job.scene, job.environment, tables_, make_trace_frame(job)}, image_point, result);
    const PickedPoint picked = result.read().front();
    if (picked.triangle == NO_TRIANGLE) return std::nullopt;
    return PickedTriangle{picked.triangle, job.scene.origin + glm::dvec3{glm::make_vec3(picked.position)}};
}

}  // namespace clview::detail
