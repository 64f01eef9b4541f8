// The Mandelbrot set, in double precision where the device has it. Drag to pan, and scroll to zoom.
// @preset seahorses view.pan=-0.0574575548,-0.0527303617 view.zoom=3000 iterations=1500
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define real double
#define real2 double2
#else
#define real float
#define real2 float2
#endif

// @set render.samples=4
kernel void mandelbrot(global float4* out, int2 size, int2 tile_origin, int2 full_size, float2 jitter, real2 pan,
                       real zoom,
                       int iterations,  // @range 16 100000 @log @default 300
                       float hue,       // @range 0 1 @default 0.55
                       int show)        // @menu shaded count
{
    const int x = get_global_id(0), y = get_global_id(1);
    const real2 pixel = (real2)(tile_origin.x + x, tile_origin.y + y) + (real2)(jitter.x, jitter.y);
    const real2 position = (pixel - (real2)(full_size.x, full_size.y) / 2) / (full_size.y * zoom) + pan;
    const real cx = position.x * 5 / 2 - (real)3 / 5, cy = -position.y * 5 / 2;

    real zx = 0, zy = 0;
    int count = 0;
    for (; count < iterations && zx * zx + zy * zy < 256; ++count) {
        const real next_x = zx * zx - zy * zy + cx;
        zy = 2 * zx * zy + cy;
        zx = next_x;
    }

    float3 color = 0;
    if (count < iterations) {
        const float smooth_count = count + 3 - log2(log2((float)(zx * zx + zy * zy)));
        color = 0.5f + 0.5f * cos(0.9f * sqrt(fabs(smooth_count)) + 2 * M_PI_F * (hue + (float3)(0, 0.1f, 0.2f)));
    }
    out[y * size.x + x] = (float4)(show == 0 ? color * color : (float3)count, 1);
}
