// Sharpens by subtracting the four neighbours: a standard OpenCL image filter that needs no clview header.
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void sharpen(read_only image2d_t input, write_only image2d_t output,
                    float amount)  // @range 0 4 @default 1
{
    const int2 p = (int2)(get_global_id(0), get_global_id(1));
    const float4 centre = read_imagef(input, nearest, p);
    const float4 neighbor_sum =
        read_imagef(input, nearest, p + (int2)(1, 0)) + read_imagef(input, nearest, p - (int2)(1, 0)) +
        read_imagef(input, nearest, p + (int2)(0, 1)) + read_imagef(input, nearest, p - (int2)(0, 1));
    write_imagef(output, p, (float4)((centre + amount * (4 * centre - neighbor_sum)).xyz, centre.w));
}
