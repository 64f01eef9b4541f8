#include "render/film_migration.h"

#include <algorithm>

#include "device_scene/light_probe.h"
#include "render/engine.h"
#include "settings/view_migration.h"

namespace clview::detail {

std::vector<std::string> list_film_1_differences(const Engine& engine) {
    const HostScene& host = engine.get_host_scene();
    const Settings& settings = engine.get_settings();
    const Scene& scene = host.edited->scene;
    const LightingSettings& lighting = host.lighting;
    const LightingSettings stored = choose_view_1_lighting(host.model->scene);
    const auto transmits = [&](const Instance& instance) {
        return scene.materials[instance.material].transmission > 0;
    };
    const Size size = settings.render.get_image_size();

    std::vector<std::string> differences = host.model->film_1_differences;
    const auto add_if = [&](bool differs, const char* feature) {
        if (differs) differences.emplace_back(feature);
    };
    add_if(host.environment->differs_from_film_1, "the colour metadata of the environment map");
    add_if(!host.model->scene.lights.empty() && lighting.light_scale != stored.light_scale, "the units of the lights");
    add_if(lighting.fill_intensity > 0 || lighting.unlit_scale != 1 ||
               (host.request.inputs.environment.empty() &&
                (lighting.environment != stored.environment || lighting.studio_strength != 1)),
           "the default lighting");
    add_if(std::ranges::any_of(scene.materials, &Material::camera_only), "a shell that only camera rays hit");
    add_if(host.packed->geometry->mesh.subdivided, "geometry subdivided for precision");
    add_if(!settings.trace.backdrop_traced && settings.trace.composites_backdrop() &&
               (settings.trace.backdrop == Backdrop::color || std::ranges::any_of(scene.instances, transmits)),
           "the backdrop");
    const CameraHits hits =
        probe_camera_hits(ProbeTracer{scene, *host.packed}, settings.camera, 1.0 * size.width / size.height);
    add_if(hits.clipped, "the camera's near plane");
    add_if(hits.culled, "culled back faces");
    add_if(hits.coincident, "coincident back-to-back faces");
    return differences;
}

}  // namespace clview::detail
