#version 330 core

uniform sampler2D image;  // display-encoded, not premultiplied
uniform vec2 uv_scale;    // frame size over texture size
uniform vec2 last_texel;  // centre of the frame's last texel; clamps filtering to the frame
uniform float opacity;

in vec2 position;
out vec4 color;

void main() {
    vec4 texel = texture(image, min(position * uv_scale, last_texel));
    ivec2 square = ivec2(gl_FragCoord.xy) >> 4;
    float checker = ((square.x ^ square.y) & 1) == 0 ? 0.36 : 0.44;
    color = vec4(mix(vec3(checker), texel.rgb, texel.a), opacity);
}
