#include "job/shard_request.h"

#include <charconv>
#include <set>

#include <fmt/core.h>

#include "core/error.h"
#include "core/regex.h"
#include "core/text.h"
#include "job/film_file.h"

namespace clview::detail {
namespace {

constexpr std::string_view shard_field = "{shard}";

int read_slurm_array_variable(const std::string& name) {
    const char* text = std::getenv(("SLURM_ARRAY_TASK_" + name).c_str());
    if (text == nullptr || !match_regex(text, R"(\d{1,9})"))
        throw UsageError{fmt::format("SLURM_ARRAY_TASK_{} is not set to an integer, so the shard is unknown.", name),
                         Hint{"Run it in a Slurm job array, or give --shard I/N."}};
    return std::stoi(text);
}

// Rejects partial arrays: a task that is resubmitted alone must not render the whole job.
int get_slurm_array_size() {
    const int count = read_slurm_array_variable("COUNT"), first = read_slurm_array_variable("MIN");
    if (count < 2 || first > 1 || read_slurm_array_variable("MAX") != first + count - 1)
        throw UsageError{"This job array is not 1-N or 0-(N-1), so the shard count is unknown.",
                         Hint{"Give --shard auto/N."}};
    return count;
}

// Number 0 is equivalent to `count`, so zero-based numbering covers the job too.
Shard make_shard(int number, int count) { return {(number + count - 1) % count, count}; }

// The numbers at the position of the first {shard} in the existing directory entries.
std::set<int> list_shard_numbers(const ShardRequest& request) {
    std::set<int> numbers{request.number};
    const std::string& pattern = request.output_pattern.native();
    if (!pattern.contains(shard_field)) return numbers;
    const fs::path prefix = pattern.substr(0, pattern.find(shard_field));
    const std::string name_prefix = prefix.filename();
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator{prefix.has_parent_path() ? prefix.parent_path() : ".", missing}) {
        const std::string name = entry.path().filename();
        int number = -1;
        if (name.starts_with(name_prefix))
            std::from_chars(name.data() + name_prefix.size(), name.data() + name.size(), number);
        if (number >= 0 && number <= max_samples) numbers.insert(number);
    }
    return numbers;
}

// An existing film of the job that is being rendered.
struct ShardFilm {
    int number = 0;
    Interval samples;
    bool has_full_range = false;  // false after an interruption, and under a time or noise limit

    [[nodiscard]] bool matches(Interval shard_samples) const {
        return samples.first == shard_samples.first &&
               (has_full_range ? samples.end == shard_samples.end : samples.end <= shard_samples.end);
    }
};

std::vector<ShardFilm> read_shard_films(const ShardRequest& request, const std::set<int>& numbers,
                                        const Engine& engine) {
    const RenderSettings& render = engine.get_settings().render;
    std::optional<Fingerprint> fingerprint;
    std::vector<ShardFilm> films;
    for (const int number : numbers) {
        StoredFilm film;
        try {
            film = read_film_header(request.get_output(number));
        } catch (const Error&) {
            continue;  // missing or corrupt
        }
        if ((film.job_samples > 0 ? film.job_samples : max_samples) != get_stop_criteria(render).samples) continue;
        if (film.tiles.empty() || film.tiles.begin()->second.ranges.empty()) continue;
        if (!fingerprint) fingerprint = Fingerprinter{}(engine);
        if (const std::string cause = describe_difference(film.fingerprint, *fingerprint); !cause.empty()) {
            // This shard's film would not merge with the job's other films.
            if (number == request.number && film.fingerprint.format == 1)
                throw UsageError{fmt::format("{} is a film of format 1 that this shard does not match: {}.",
                                             request.get_output(number).string(), cause),
                                 Hint{"Merge the job's films as they are, or remove all of them to render it again."}};
            continue;
        }
        const TileFilm& tile = film.tiles.begin()->second;
        films.push_back({number,
                         {tile.ranges.front().first, tile.ranges.back().end},
                         tile.is_complete && render.seconds == 0 && render.noise == 0});
    }
    return films;
}

// The sample ranges of the films that hold their own share of `count` shards, in the order of the films.
std::vector<Interval> list_matching_ranges(const std::vector<ShardFilm>& films, int count, Interval job_samples) {
    std::vector<Interval> ranges;
    for (const ShardFilm& film : films)
        if (film.matches(make_shard(film.number, count).get_subrange(job_samples))) ranges.push_back(film.samples);
    return ranges;
}

// The smallest count that includes the array's tasks and matches the most films. Empty unless those are the majority.
std::optional<int> infer_shard_count(const std::vector<ShardFilm>& films, Interval job_samples) {
    const bool is_zero_based = read_slurm_array_variable("MIN") == 0 || films.front().number == 0;
    const int highest_number =
        std::max({read_slurm_array_variable("ID"), read_slurm_array_variable("MAX"), films.back().number});
    std::optional<int> best_count;
    size_t max_match_count = films.size() / 2;
    for (int count = highest_number + (is_zero_based ? 1 : 0);
         count <= job_samples.size() && max_match_count < films.size(); ++count) {
        const size_t match_count = list_matching_ranges(films, count, job_samples).size();
        if (match_count <= max_match_count) continue;
        max_match_count = match_count;
        best_count = count;
    }
    return best_count;
}

bool is_covered_by(Interval samples, std::vector<Interval> ranges) {
    std::ranges::sort(ranges, {}, &Interval::first);
    for (const Interval& range : ranges)
        if (range.first <= samples.first) samples.first = std::max(samples.first, range.end);
    return samples.size() <= 0;
}

}  // namespace

fs::path ShardRequest::get_output(int shard_number) const {
    std::string output = output_pattern.string();
    for (size_t offset = 0; (offset = output.find(shard_field, offset)) != std::string::npos;)
        output.replace(offset, shard_field.size(), std::to_string(shard_number));
    return output;
}

ShardRequest parse_shard_request(const std::string& text, fs::path& output) {
    if (text.empty() && !output.string().contains(shard_field)) return {};
    const std::string choice = text.empty() ? "auto" : text;
    const UsageError syntax_error{fmt::format("Invalid --shard value '{}'.", choice),
                                  Hint{"Give I/N with I from 1 to N, or in a Slurm job array auto or auto/N."}};
    const auto match = choice.size() <= 30
                           ? match_regex(to_lower_case(choice), R"( *(?:(\d{1,9})(?= */)|auto) *(?:/ *(\d{1,9}) *)?)")
                           : std::nullopt;
    if (!match) throw UsageError{syntax_error};
    ShardRequest request{!match->at(1).empty() ? std::stoi(match->at(1)) : read_slurm_array_variable("ID"),
                         !match->at(2).empty() ? std::optional{std::stoi(match->at(2))} : std::nullopt, output};
    if (request.count && (*request.count == 0 || request.number > *request.count)) throw UsageError{syntax_error};
    output = request.get_output(request.number);
    return request;
}

Shard resolve_shard(const ShardRequest& request) {
    const int count = request.count ? *request.count : get_slurm_array_size();
    if (request.number > count)
        throw UsageError{fmt::format("SLURM_ARRAY_TASK_ID is {}, but the array has {} tasks.", request.number, count)};
    return make_shard(request.number, count);
}

Shard resolve_film_shard(const ShardRequest& request, const Engine& engine) {
    if (!request.is_partial() || !engine.has_film()) return resolve_shard(request);
    const Interval job_samples{0, get_stop_criteria(engine.get_settings().render).samples};
    const std::vector<ShardFilm> films =
        read_shard_films(request, request.count ? std::set{request.number} : list_shard_numbers(request), engine);
    if (films.empty()) return resolve_shard(request);

    const Hint hint{"To divide the job differently, remove its films or choose another output name."};
    const std::optional<int> count = request.count ? request.count : infer_shard_count(films, job_samples);
    if (!count)
        throw UsageError{fmt::format("The existing films {} divide this job's samples in a way that does not match "
                                     "this job array.",
                                     request.output_pattern.string()),
                         hint};
    const Shard shard = make_shard(request.number, *count);
    const Interval shard_samples = shard.get_subrange(job_samples);
    const auto own_film = std::ranges::find(films, request.number, &ShardFilm::number);
    if (own_film == films.end() || shard_samples.size() == 0 || own_film->matches(shard_samples)) return shard;

    // A film that only overlaps the job's other films can be replaced without losing a sample.
    const Interval existing = own_film->samples;
    std::vector<Interval> kept_ranges = list_matching_ranges(films, *count, job_samples);
    kept_ranges.push_back(shard_samples);
    if (!request.count && is_covered_by(existing, std::move(kept_ranges))) return shard;
    throw UsageError{fmt::format("{} holds samples {} to {} of this job, but shard {}/{} has samples {} to {}.",
                                 request.get_output(request.number).string(), existing.first, existing.end - 1,
                                 request.number, shard.count, shard_samples.first, shard_samples.end - 1),
                     hint};
}

}  // namespace clview::detail
