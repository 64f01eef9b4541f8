#pragma once

#include "job/scene_hash.h"
#include "render/engine.h"

namespace clview::detail {

inline constexpr int film_format = 2;

// Present in Fingerprint::values if a light has a range. Release 0.1.0 ignored ranges, and its films lack this key.
inline constexpr const char* light_range_key = "the lights' range";

// Identifies everything that a job's samples depend on. Two films can be merged if describe_difference() is empty.
struct Fingerprint {
    std::string scene_hash;  // of the loaded model, environment and shading kernel; independent of their paths
    Values values;           // every setting that affects samples, including defaults

    // Format 1 hashed device structs, so its scene_hash is comparable only with another of that format.
    int format = film_format;
    std::vector<std::string> film_1_differences;  // from list_film_1_differences(); empty in format 1
};

// Returns `values` with the fingerprint's settings applied. Settings at their defaults are not added.
Values apply_fingerprint_settings(const Fingerprint& fingerprint, Values values);

// Describes how `other` differs, as a clause: "camera.fov is 30, not 40". Empty if it does not. If exactly one has
// format 1, the scene hashes are not compared, and the other's film_1_differences count as a difference.
std::string describe_difference(const Fingerprint& other, const Fingerprint& expected);

// Returns the value of every setting, plus the entries of `explicit_values` that are scene edits or kernel parameters.
Values expand_values(Settings settings, const Values& explicit_values);

// Caches the hashes of meshes and images across frames.
class Fingerprinter {
public:
    // Requires a renderer that accumulates into a film.
    Fingerprint operator()(const Engine& engine);

    // Also includes the settings that apply after sampling, and omits film_1_differences, which are computed by tracing
    // rays.
    Fingerprint describe_frame(const Engine& engine);

private:
    SceneHasher hasher_;
};

}  // namespace clview::detail
