// Marble with metal veins. The path tracer calls `surface` at every surface interaction.
#include "clview.h"

void surface(SurfacePoint* point,
             float frequency,    // @range 1 200 @log @default 30
             float turbulence,   // @range 0 10 @default 4
             float vein_width,   // @range 0 1 @default 0.15
             float3 vein_color)  // @color @default 1 0.7 0.3
{
    const float3 p = frequency * point->model_position;
    const float wave = fabs(sin(p.x + p.y + turbulence * fractal_noise(0.6f * p, 4)));
    if (wave < vein_width) {
        point->base_color = vein_color;
        point->metallic = 1;
        point->roughness = 0.3f;
    } else {
        point->base_color *= 0.5f + 0.5f * wave;
    }
}
