#pragma once

#include <list>

#include "core/async_task.h"
#include "integrator/path_tracer.h"
#include "render/renderer.h"

namespace clview::detail {

// Builds the integrator's programs and selects the best available one, which is specialised to the scene's
// KernelFeatures. Interactive use adds two: a generic program, so that scene and material changes need no compilation,
// and, for an empty cache, a featureless `preview` program that builds fastest and before the scene has loaded.
class IntegratorPrograms {
public:
    struct BuiltProgram {
        TracerKind kind;
        Program program;
        bool is_fallback = false;  // it does not render the requested image
    };

    explicit IntegratorPrograms(RendererOptions options);

    // `features` is empty while the scene is still loading.
    void request_program(TracerKind kind, std::optional<KernelFeatures> features);
    void rebuild_programs(bool bypass_cache);
    void poll_results(UpdateResult& update);

    [[nodiscard]] std::optional<BuiltProgram> get_best_program() const;

    [[nodiscard]] bool is_busy() const { return !get_building_name().empty(); }
    [[nodiscard]] std::string get_building_name() const;  // the name of the program being built, or empty
    [[nodiscard]] std::string get_error_message() const;  // empty if any program of the requested kind is usable

private:
    struct Entry {
        TracerKind kind;
        KernelFeatures features;
        AsyncTask<Program> build_task;
        bool is_compiling = false;  // rather than loading from the cache
        std::optional<Program> program;
        std::string error_message;

        [[nodiscard]] bool is_loading() const { return build_task.is_busy() && !is_compiling; }
    };

    Entry& get_or_add_entry(TracerKind kind, const KernelFeatures& features);
    void start_build(Entry& entry, bool bypass_cache, bool only_if_cached);
    void start_missing_builds();

    RendererOptions options_;
    TracerKind kind_ = TracerKind::preview;
    std::optional<KernelFeatures> features_;
    std::list<Entry> entries_;
    AsyncTask<Program> sampling_build_task_;
};

}  // namespace clview::detail
