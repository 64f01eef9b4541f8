#pragma once

#include "device_scene/camera_view.h"
#include "device_scene/device_scene.h"
#include "params/param.h"
#include "shared/camera_sample.h"

namespace clview::detail {

enum class Backdrop { environment, color, transparent };

struct TraceSettings {
    int bounces = 12;
    float clay = -1;  // albedo of the override material; negative to disable it
    bool adaptive = true;
    int seed = 0;
    float environment_strength = 1;
    float environment_rotation_degrees = 0;
    Backdrop backdrop = Backdrop::environment;
    glm::vec3 backdrop_color{0.5f};
    bool backdrop_traced = false;
    std::optional<UserValues> user_values;  // for a program with a user surface function

    [[nodiscard]] bool is_clay() const { return clay >= 0; }
    // If true, the film stores black for the backdrop, and the alpha pass composites it onto the finished image.
    [[nodiscard]] bool composites_backdrop() const {
        return backdrop == Backdrop::transparent || (backdrop == Backdrop::color && !backdrop_traced);
    }
};

std::vector<Param> describe_params(TraceSettings& settings);

// A range of each pixel's sample sequence: `count` indices starting at `first`. A pixel that needs more samples
// continues `stride` indices later, so renders that partition one stride never use the same index.
struct SampleRange {
    u32 first = 0;
    u32 count = UINT32_MAX;
    u32 stride = 0;
    u32 stream = 0;                  // different streams give independent sequences
    bool has_training_pass = false;  // trains first, identically to the other shards of the render
};

// How PathGuiding starts a frame. The last two modes are for interactive frames.
enum class GuidingMode {
    retrain,
    retrain_interactive,  // retrains without launches too small to fill the device
    reuse                 // keeps the cells of the previous frame, which had the same lighting
};

// All inputs that determine a rendered image.
struct TraceJob {
    DeviceScene scene;
    DeviceEnvironment environment;
    Camera camera;
    TraceSettings settings;
    Size size;  // of the film
    // For a tile: the size of the full image, and the film's offset in it.
    Size image_size;
    glm::ivec2 crop_origin{0};
    std::optional<Bounds> shadow_catcher;  // if set, a shadow catcher lies under these bounds
    SampleRange sample_range;              // used by PathTracer
    int diffuse_bounces = MAX_BOUNCES;     // a lower limit saves time without darkening glass and metal
    GuidingMode guiding_mode = GuidingMode::retrain;
    // If set, the Denoiser stores its pixel-center hits here, and the PathTracer's first sample continues from them.
    // That saves one ray per pixel, but the first sample is not antialiased.
    Buffer<glm::vec4> primary_hits;
};

// The required size of TraceJob::primary_hits for a film of `size`.
inline size_t get_primary_hit_count(Size size) {
    return Size{size.width + TILE_WIDTH, size.height + TILE_HEIGHT}.get_area();
}

// Fills all fields except the guiding view and the path range.
TraceFrame make_trace_frame(const TraceJob& job);

}  // namespace clview::detail
