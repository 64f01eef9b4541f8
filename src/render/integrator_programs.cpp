#include "render/integrator_programs.h"

#include <algorithm>

#include "integrator/sampling_program.h"

namespace clview::detail {

IntegratorPrograms::IntegratorPrograms(RendererOptions options) : options_{std::move(options)} {
    ProgramRequest request = make_sampling_program_request();
    request.fresh = options_.bypass_cache;
    start_program_build(sampling_build_task_, options_.context, std::move(request));
}

IntegratorPrograms::Entry& IntegratorPrograms::get_or_add_entry(TracerKind kind, const KernelFeatures& features) {
    for (Entry& entry : entries_)
        if (entry.kind == kind && entry.features == features) return entry;
    Entry& entry = entries_.emplace_back();
    entry.kind = kind;
    entry.features = features;
    return entry;
}

void IntegratorPrograms::start_build(Entry& entry, bool bypass_cache, bool only_if_cached) {
    ProgramRequest request = make_tracer_program_request(entry.kind, options_.context->get_device(), entry.features);
    if (!options_.user_surface.text.empty()) request = add_user_surface(request, options_.user_surface);
    request.fresh = bypass_cache;
    entry.is_compiling = !is_cached(options_.context->get_device(), request);
    if (entry.is_compiling && only_if_cached) return;
    entry.error_message.clear();
    start_program_build(entry.build_task, options_.context, std::move(request));
}

// Cached programs load immediately. The others compile one at a time, in order of priority.
void IntegratorPrograms::start_missing_builds() {
    std::vector<Entry*> requested;
    if (features_) requested.push_back(&get_or_add_entry(kind_, *features_));
    if (options_.interactive) requested.push_back(&get_or_add_entry(kind_, KernelFeatures::all()));
    const auto is_missing = [](const Entry* entry) {
        return !entry->program && !entry->build_task.is_busy() && entry->error_message.empty();
    };
    for (Entry* entry : requested)
        if (is_missing(entry)) start_build(*entry, options_.bypass_cache, options_.interactive);

    const auto is_available = [](const Entry& entry) { return entry.program || entry.is_loading(); };
    if (options_.interactive && std::ranges::none_of(entries_, is_available))
        if (Entry& draft = get_or_add_entry(TracerKind::preview, {}); is_missing(&draft))
            start_build(draft, options_.bypass_cache, false);
    if (!features_ || std::ranges::any_of(entries_, [](const Entry& entry) {
            return entry.build_task.is_busy() && entry.is_compiling;
        }))
        return;
    if (const auto next = std::ranges::find_if(requested, is_missing); next != requested.end())
        start_build(**next, options_.bypass_cache, false);
}

void IntegratorPrograms::request_program(TracerKind kind, std::optional<KernelFeatures> features) {
    // user code may enable any feature
    if (features && !options_.user_surface.text.empty()) features = KernelFeatures::all();
    if (!entries_.empty() && kind == kind_ && features == features_) return;
    kind_ = kind;
    features_ = features;
    start_missing_builds();
}

void IntegratorPrograms::rebuild_programs(bool bypass_cache) {
    if (features_) start_build(get_or_add_entry(kind_, *features_), bypass_cache, false);
}

void IntegratorPrograms::poll_results(UpdateResult& update) {
    sampling_build_task_.take_result();
    bool any_finished = false;
    for (Entry& entry : entries_) {
        try {
            const std::optional<Program> program = entry.build_task.take_result();
            if (!program) continue;
            entry.program = program;
            if (!program->build->diagnostics.empty()) update.messages.push_back({program->build->format_log()});
        } catch (const Error& error) {
            entry.error_message = error.what();
        }
        any_finished = true;
    }
    if (any_finished) start_missing_builds();
}

std::optional<IntegratorPrograms::BuiltProgram> IntegratorPrograms::get_best_program() const {
    if (sampling_build_task_.is_busy() || !features_) return std::nullopt;
    const Entry* chosen = nullptr;
    const auto compute_rank = [this](const Entry& entry) {
        return std::tuple{entry.features.is_superset_of(*features_), entry.kind == kind_, entry.features == features_};
    };
    for (const Entry& entry : entries_)
        if (entry.program && (!chosen || compute_rank(entry) > compute_rank(*chosen))) chosen = &entry;
    if (!chosen) return std::nullopt;
    const bool is_fallback = chosen->kind != kind_ || !chosen->features.is_superset_of(*features_);
    // Loading from the cache is fast, so a fallback would only flicker.
    if (is_fallback && (!options_.interactive || std::ranges::any_of(entries_, &Entry::is_loading)))
        return std::nullopt;
    return BuiltProgram{chosen->kind, *chosen->program, is_fallback};
}

std::string IntegratorPrograms::get_building_name() const {
    const auto entry =
        std::ranges::find_if(entries_, [](const Entry& candidate) { return candidate.build_task.is_busy(); });
    if (entry == entries_.end()) return sampling_build_task_.is_busy() ? "sampling" : "";
    return tracer_names[static_cast<size_t>(entry->kind)];
}

std::string IntegratorPrograms::get_error_message() const {
    if (const std::optional<BuiltProgram> built = get_best_program(); built && !built->is_fallback) return "";
    const auto failed = std::ranges::find_if(
        entries_, [this](const Entry& entry) { return entry.kind == kind_ && !entry.error_message.empty(); });
    return failed == entries_.end() ? "" : failed->error_message;
}

}  // namespace clview::detail
