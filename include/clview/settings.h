#pragma once

#include <map>
#include <string>

#include <clview/camera.h>

namespace clview {

// Overrides of the settings that `clview settings` lists. The others keep their defaults, some of which, such as the
// camera and the exposure, depend on the scene. A setter throws UsageError for an invalid value, and then changes
// nothing.
class Settings {
public:
    Settings& set_size(int width, int height);   // render.size, in pixels
    Settings& set_samples(int count);            // render.samples, per pixel
    Settings& set_time_limit(double seconds);    // render.seconds
    Settings& set_seed(int seed);                // trace.seed
    Settings& set_max_bounces(int count);        // trace.bounces
    Settings& set_denoise(bool enabled);         // trace.denoise
    Settings& set_reference(bool enabled);       // trace.reference: unbiased, with no denoiser or shadow catcher
    Settings& set_exposure(double stops);        // film.exposure; affects only display images
    Settings& set_aovs(bool enabled);            // render.passes: albedo, normal and depth
    Settings& set_camera(const Camera& camera);  // camera.*

    // Sets any key, with `value` in the syntax of `--set`. Scenes and user kernels have keys of their own, which
    // the Renderer checks, with their values.
    Settings& set(const std::string& key, const std::string& value);

    // Restores the default.
    Settings& reset(const std::string& key);

    [[nodiscard]] const std::map<std::string, std::string>& get_overrides() const { return overrides_; }

private:
    std::map<std::string, std::string> overrides_;
};

}  // namespace clview
