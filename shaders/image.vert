#version 330 core

out vec2 position;  // normalised image coordinates, origin at the top left

// One triangle that covers the viewport.
void main() {
    position = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
    gl_Position = vec4(position.x * 2.0 - 1.0, 1.0 - position.y * 2.0, 0.0, 1.0);
}
