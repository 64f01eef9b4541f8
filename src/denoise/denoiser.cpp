#include "denoise/denoiser.h"

#include <algorithm>

#include "integrator/adaptive_sampler.h"

namespace clview::detail {
namespace {

constexpr u32 max_feature_samples = 32;

// History counts as up to this many samples. It fades out over the first few samples of a still frame, so that the
// converged image does not depend on the camera's path.
constexpr float max_history_samples = 12;
constexpr u32 history_fade_samples = 8;

int get_lane_count(const DeviceInfo& device) { return static_cast<int>(device.traits.vector_width); }

// The Sobol sequence, shifted to start at the center of the unit square and so that the mean of 16 or 32 points is near
// it.
glm::vec2 get_feature_sample_point(u32 index) {
    if (index == 0) return glm::vec2{0.5F};
    glm::uvec2 bits{1U << 31U};
    for (glm::uvec2 column{1U << 31U}; index > 0; index >>= 1U) {
        if ((index & 1U) != 0) bits ^= column;
        column = {column.x >> 1U, column.y ^ (column.y >> 1U)};
    }
    return glm::vec2{bits} * 0x1p-32F + 0.75F / max_feature_samples;
}

// Derived from the filter's 90th percentile: 0.4 pixels for the box, and 0.62 for the default Gaussian.
float compute_filter_overlap(const FilmSettings& film) {
    return std::clamp((sample_filter(film, glm::vec2{0.9F}).x - 0.4F) / 0.22F, 0.0F, 1.0F);
}

}  // namespace

ProgramRequest make_denoiser_program_request(const DeviceInfo& device) {
    return {.name = "denoiser",
            .source = load_embedded_source("denoise/denoise.cl"),
            .defines = {{"LANES", std::to_string(get_lane_count(device))}},
            .options = "-cl-denorms-are-zero"};
}

ProgramRequest make_feature_program_request(const DeviceInfo& device, const KernelFeatures& features) {
    ProgramRequest request =
        make_scene_program_request("features", load_embedded_source("denoise/features.cl"), device.traits, features);
    request.defines.emplace("PREVIEW", "0");
    return request;
}

Denoiser::Denoiser(Context& context, const Program& filter_program, const Program& feature_program, bool keeps_history)
    : context_{&context},
      keeps_history_{keeps_history},
      tables_{make_shading_tables(context, feature_program)},
      trace_features_{context, feature_program, "denoise_trace_features", "features"},
      demodulate_{context, filter_program, "denoise_demodulate", "denoise"},
      clamp_fireflies_{context, filter_program, "denoise_clamp_fireflies", "denoise"},
      store_history_{context, filter_program, "denoise_store_history", "denoise"},
      filter_atrous_{context, filter_program, "denoise_filter_atrous", "denoise"},
      compute_residuals_{context, filter_program, "denoise_compute_residuals", "denoise"},
      fit_rows_{context, filter_program, "denoise_fit_rows", "denoise"},
      remodulate_{context, filter_program, "denoise_remodulate", "denoise"},
      sum_error_rows_{context, filter_program, "denoise_sum_error_rows", "denoise"},
      blend_{context, filter_program, "denoise_blend", "denoise"} {}

void Denoiser::allocate_planes(Size size) {
    if (size == Size{shape_.width, shape_.height}) return;
    shape_ = {};
    const int pitch = (size.width + 15) / 16 * 16 + 2 * PLANE_BORDER;
    // An odd number of cache lines, so that the planes of one pixel map to different cache sets.
    const int plane = pitch * (size.height + 2 * PLANE_BORDER) | 16;
    const auto allocate_and_clear = [&](Planes& planes, size_t count) {
        ensure_capacity(*context_, planes, "denoiser", count * static_cast<size_t>(plane));
        planes.make_slice(0, count * static_cast<size_t>(plane)).fill_zero();
    };
    allocate_and_clear(features_, FEATURE_PLANES);
    allocate_and_clear(raw_, RAW_PLANES);
    allocate_and_clear(clamped_, CLAMPED_PLANES);
    for (Planes& planes : scratch_) allocate_and_clear(planes, SCRATCH_PLANES);
    shape_ = {size.width, size.height, pitch, plane};
}

void Denoiser::restart(TraceJob job, const FilmSettings& film, u32 sample_limit, bool only_view_changed) {
    job_ = std::move(job);
    frame_ = make_trace_frame(job_);
    film_ = film;
    feature_sample_count_ = 0;
    history_end_sample_ = std::min(history_fade_samples, sample_limit);
    allocate_planes(job_.size);
    shape_.pixel_angle = 2 * frame_.camera.half_height / static_cast<float>(frame_.image_size[1]);
    shape_.overlap = compute_filter_overlap(film);
    if (current_history_.valid) std::swap(previous_history_, current_history_);
    current_history_.valid = false;
    previous_history_.valid = previous_history_.valid && only_view_changed;
    if (keeps_history_) ensure_capacity(*context_, current_history_.pixels, "denoiser", job_.size.get_area());
}

u32 Denoiser::get_supported_sample_count() const {
    if (feature_sample_count_ >= max_feature_samples) return UINT32_MAX;
    return feature_sample_count_ >= 16 ? 4 : feature_sample_count_ >= 4 ? 2 : std::min(feature_sample_count_, 1U);
}

u64 Denoiser::trace_features(u32 sample_count, u64 max_ray_count) {
    const auto pixel_count = static_cast<u32>(job_.size.get_area());
    const u32 packet_size = context_->get_device().traits.packet_size;
    u64 ray_count = 0;
    while (get_supported_sample_count() < sample_count && ray_count < max_ray_count) {
        frame_.path_count = static_cast<u32>(std::min<u64>(pixel_count - frame_.first_path, max_ray_count));
        trace_features_.launch((frame_.path_count + packet_size - 1) / packet_size, 64 / packet_size,
                               {job_.scene, job_.environment, tables_, frame_}, features_, shape_,
                               sample_filter(film_, get_feature_sample_point(feature_sample_count_)),
                               feature_sample_count_, feature_sample_count_ == 0 ? job_.primary_hits : Pixels{});
        ray_count += frame_.path_count;
        frame_.first_path = (frame_.first_path + frame_.path_count) % pixel_count;
        if (frame_.first_path == 0) ++feature_sample_count_;
    }
    return ray_count;
}

void Denoiser::denoise(const Film& film, u32 sample_count, const Buffer<glm::vec4>& linear,
                       const Buffer<glm::vec4>& coverage_sums) {
    const auto count = static_cast<float>(sample_count);
    const float history_weight = previous_history_.valid && sample_count < history_end_sample_
                                     ? max_history_samples * static_cast<float>(history_end_sample_ - sample_count) /
                                           static_cast<float>(history_end_sample_ - 1)
                                     : 0;
    const u32 has_half_buffer = sample_count > 1 ? 1 : 0;
    const int lane_count = get_lane_count(context_->get_device()),
              vectors_per_row = (shape_.width + lane_count - 1) / lane_count;
    demodulate_.launch(make_pixel_range({vectors_per_row * lane_count, shape_.height}), raw_, scratch_[0],
                       film.get_sums(), film.get_half_buffer(), features_, shape_, count,
                       history_weight > 0 ? previous_history_.pixels : Buffer<HistoryPixel>{},
                       {frame_.camera, previous_history_.camera, previous_history_.size.width,
                        previous_history_.size.height, history_weight});

    const cl::NDRange vector_range = make_pixel_range({vectors_per_row, shape_.height});
    clamp_fireflies_.launch(vector_range, clamped_, scratch_[0], features_, shape_, has_half_buffer);
    if (keeps_history_)
        store_history_.launch(make_pixel_range(job_.size), current_history_.pixels, clamped_, scratch_[0], features_,
                              shape_);
    current_history_ = {current_history_.pixels, frame_.camera, job_.size, keeps_history_};
    filter_atrous_.launch(vector_range, scratch_[0], clamped_, features_, FEATURE_NORMAL, features_, shape_, 0,
                          has_half_buffer);
    for (int pass = 1; pass < ATROUS_PASSES; ++pass) {
        filter_atrous_.launch(vector_range, scratch_[1], scratch_[0], scratch_[0], LIGHT_NORMAL, features_, shape_,
                              pass, has_half_buffer);
        std::swap(scratch_[0], scratch_[1]);
    }
    const Planes &filtered = scratch_[0], &moments = scratch_[1], &estimate = clamped_;
    compute_residuals_.launch(vector_range, clamped_, filtered, features_, shape_);
    fit_rows_.launch(vector_range, moments, clamped_, shape_);
    remodulate_.launch(vector_range, estimate, moments, filtered, features_, raw_, shape_);
    if (has_half_buffer != 0) sum_error_rows_.launch(vector_range, estimate, shape_);
    blend_.launch(vector_range, linear, estimate, raw_, features_, coverage_sums, shape_, count, has_half_buffer);
}

}  // namespace clview::detail
