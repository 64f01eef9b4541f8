// A sky with a sun and clouds. The path tracer importance-samples it as an environment map.
#include "clview.h"

float3 sky(float3 direction,
           float sun_elevation,  // In degrees. @range 0 90 @default 25
           float sun_azimuth,    // In degrees. @range -180 180 @default 30
           float sun_strength,   // @range 0 20 @default 3
           float cloud_cover)    // @range 0 1 @default 0.45
{
    if (direction.y < 0) return 0.15f;
    const float3 sun =
        (float3)(cos(radians(sun_azimuth)), tan(radians(least(sun_elevation, 89.9f))), sin(radians(sun_azimuth)));
    const float to_sun = dot(direction, normalize(sun)), sun_edge = cos(radians(2.0f));
    if (to_sun > sun_edge) return sun_strength / (2 * M_PI_F * (1 - sun_edge)) * (float3)(1, 0.9f, 0.75f);

    const float3 clear = mix((float3)(0.7f, 0.75f, 0.8f), (float3)(0.1f, 0.25f, 0.7f), root(direction.y));
    const float density = fractal_noise(2 * direction / (direction.y + 0.15f), 5) + cloud_cover - 0.6f;
    return mix(clear, (float3)(0.9f + 0.3f * to_sun), saturated(4 * density) * saturated(4 * cloud_cover));
}
