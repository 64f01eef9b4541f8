// The hash that films and checkpoints store for a scene.
#pragma once

#include <map>

#include "scene/scene.h"

namespace clview::detail {

// Hashes the fields of a Scene that samples depend on, each under a fixed label; names and cameras are left out.
// A field at its default is omitted, so a new field changes the hash only of scenes that set it. Labels, defaults and
// enumerator values are therefore part of the film format.
class SceneHasher {
public:
    // Meshes and images are hashed once for as long as they are alive.
    std::string hash_scene(const Scene& scene);
    std::string hash_environment_map(const std::shared_ptr<const FloatImage>& map);

private:
    template <typename Part>
    const std::string& get_cached_hash(const std::shared_ptr<const Part>& part);

    std::map<std::weak_ptr<const void>, std::string, std::owner_less<>> hashes_;
};

}  // namespace clview::detail
