// Utilities for tests that write and load small model files.
#pragma once

#include <gmock/gmock.h>
#include <glm/gtx/io.hpp>

#include "io/model/model.h"
#include "support/directories.h"

namespace clview::detail {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

MATCHER_P(IsCloseTo, expected, testing::PrintToString(expected)) {
    return glm::length(arg - std::decay_t<decltype(arg)>{expected}) < 1e-4;
}

inline fs::path write_test_file(const std::string& name, std::string_view bytes) {
    fs::path path = get_scratch_directory() / name;
    fs::create_directories(path.parent_path());
    write_file_atomically(path, bytes);
    return path;
}

inline Model load_model_from_bytes(const std::string& name, std::string_view bytes, const LoadOptions& options = {}) {
    return load_model({write_test_file(name, bytes)}, options);
}

// The message of the Error that loading throws.
inline std::string get_load_error(const std::string& name, std::string_view bytes) {
    try {
        load_model_from_bytes(name, bytes);
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

template <typename T>
std::string to_raw_bytes(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// Three world-space vertices for each triangle.
inline std::vector<glm::dvec3> get_world_vertices(const Scene& scene) {
    std::vector<glm::dvec3> vertices;
    for (const Instance& instance : scene.instances)
        for (const glm::uvec3 triangle : scene.meshes[instance.mesh]->triangles)
            for (int i = 0; i < 3; ++i)
                vertices.emplace_back(instance.world_from_object *
                                      glm::dvec4{scene.meshes[instance.mesh]->positions[triangle[i]], 1});
    return vertices;
}

// Overlapping or flipped triangles increase the result.
inline double compute_total_area(const Scene& scene) {
    const std::vector<glm::dvec3> vertices = get_world_vertices(scene);
    double area = 0;
    for (size_t i = 0; i < vertices.size(); i += 3)
        area += 0.5 * glm::length(glm::cross(vertices[i + 1] - vertices[i], vertices[i + 2] - vertices[i]));
    return area;
}

inline const std::string obj_triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

}  // namespace clview::detail
