// Estimates the illumination of the surfaces visible to a camera. Runs on the host, with identical results on every
// machine.
#pragma once

#include "device_scene/probe_tracer.h"

namespace clview::detail {

// A level is the luminance reflected by a white Lambertian surface. Fractions are relative to the probed points, which
// exclude the background and unlit or black surfaces.
struct LightProbe {
    int point_count = 0;
    double median_level = 0;           // from the scene's own lights
    double high_level = 0;             // their 90th percentile
    double environment_level = 0;      // the mean under a uniform environment of radiance 1, and from unlit surfaces
    double dark_fraction = 0;          // little light from the scene's emitters, relative to the brighter points
    double dark_exposed_fraction = 0;  // dark, and visible from the environment
    double near_distance = 0;          // the 10th percentile of the distances from the camera
};

LightProbe probe_lighting(const ProbeTracer& tracer, const Camera& camera, double aspect);

// Whether any ray of a grid of camera rays skips a surface at or before its hit.
struct CameraHits {
    bool clipped = false;     // by the near plane
    bool culled = false;      // a single-sided back face
    bool coincident = false;  // a back face of another material, in the plane of the hit
};

CameraHits probe_camera_hits(const ProbeTracer& tracer, const Camera& camera, double aspect);

}  // namespace clview::detail
