// Converts side-by-side stereo to a red-cyan anaglyph of half the width.

// @scale 0.5 1
kernel void anaglyph(global const uchar4* input, int2 input_size, global uchar4* out, int2 size,
                     int shift,      // Horizontal parallax offset, in pixels. @range -100 100
                     int swap_eyes)  // @toggle
{
    const int x = get_global_id(0), y = get_global_id(1), eye_width = max(input_size.x / 2, 1);
    global const uchar4* row = input + y * input_size.y / size.y * input_size.x;
    const int column = x * eye_width / size.x;
    const uchar4 left = row[clamp(column + shift, 0, eye_width - 1)];
    const uchar4 right = row[input_size.x - eye_width + clamp(column - shift, 0, eye_width - 1)];
    out[y * size.x + x] = swap_eyes ? (uchar4)(right.x, left.yz, 255) : (uchar4)(left.x, right.yz, 255);
}
