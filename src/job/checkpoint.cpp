#include "job/checkpoint.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include <fmt/core.h>

#include "core/hash.h"
#include "core/numbered_files.h"
#include "io/image/image_file.h"
#include "job/saved_view.h"

namespace clview::detail {
namespace {

constexpr std::string_view frame_file_prefix = "frame-";
constexpr std::string_view job_directory_prefix = "job-";
constexpr const char* partial_hash_name = "partial.hash";

// Sorted. Empty if the directory cannot be read.
std::vector<fs::path> list_entries(const fs::path& directory, std::string_view prefix) {
    std::vector<fs::path> paths = list_directory(directory);
    std::erase_if(paths, [&](const fs::path& path) { return !path.filename().string().starts_with(prefix); });
    return paths;
}

bool is_existing_path(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

void remove_files(const auto& paths) {
    std::error_code ignored;
    for (const fs::path& path : paths) fs::remove(path, ignored);
}

std::string format_record_name(int frame) { return fmt::format("{}{}.done", frame_file_prefix, frame); }

// Empty if the file cannot be read.
std::string hash_file(const fs::path& path) {
    try {
        return compute_content_hash(read_file(path));
    } catch (const Error&) {
        return "";
    }
}

// The checkpoint's copy of a frame: a PNG for a video, and otherwise a hard link to `output`, which keeps the frame
// when another render replaces that file.
fs::path get_frame_copy_path(fs::path record_path, const fs::path& output) {
    return record_path.replace_extension(output.empty() ? ".png" : output.extension());
}

void link_frame_copy(const fs::path& output, const fs::path& copy) {
    std::error_code ignored;  // on a file system without hard links, the frame is its output file only
    fs::create_hard_link(fs::canonical(output, ignored), copy, ignored);
}

// Creates `directory` and calls `write`. Logs only the first failure.
bool write_in_directory(const fs::path& directory, const std::function<void()>& write, const LogCallback& log,
                        std::atomic<bool>& has_logged_failure) {
    try {
        std::error_code cause;
        if (fs::create_directories(directory, cause); cause)
            throw Error{fmt::format("Cannot create directory {}: {}.", directory.string(), cause.message())};
        write();
        return true;
    } catch (const Error& error) {
        if (!has_logged_failure.exchange(true))
            log(fmt::format("{} Continuing without this checkpoint.", error.what()));
        return false;
    }
}

}  // namespace

std::vector<fs::path> list_checkpoint_tiles(const fs::path& directory) {
    std::vector<fs::path> paths = list_entries(directory, frame_file_prefix);
    std::erase_if(paths, [](const fs::path& path) { return !path.extension().string().starts_with(".tile-"); });
    return paths;
}

int parse_checkpoint_frame(const fs::path& path) {
    const std::string name = path.filename();
    int frame = 0;
    std::from_chars(name.data() + frame_file_prefix.size(), name.data() + name.size(), frame);
    return frame;
}

std::map<int, FrameRecord> list_format_1_frames(const fs::path& directory) {
    std::map<int, FrameRecord> records;
    for (const fs::path& path : list_entries(directory, frame_file_prefix)) {
        std::optional<FrameRecord> record = path.extension() == ".done" ? read_frame_record(path) : std::nullopt;
        if (record && record->fingerprint.format == 1) records[parse_checkpoint_frame(path)] = std::move(*record);
    }
    return records;
}

std::string find_format_1_sample_mismatch(const StopCriteria& stored, const StopCriteria& current) {
    if (current.samples >= stored.samples || stored.samples == max_samples) return "";
    return fmt::format("render.samples is {}, not {}", stored.samples, current.samples);
}

fs::path Checkpoint::get_job_directory(int number) const {
    return number == 1 ? directory_ : directory_ / fmt::format("{}{}", job_directory_prefix, number);
}

const std::vector<fs::path>& Checkpoint::get_existing_directories() {
    if (existing_directories_) return *existing_directories_;
    existing_directories_.emplace(1, directory_).append_range(list_entries(directory_, job_directory_prefix));
    return *existing_directories_;
}

std::string Checkpoint::format_tile_name(int index) const {
    return fmt::format("{}{}.tile-{}", frame_file_prefix, frame_, index);
}

// Jobs whose first frames are equal share a directory, so `name` may already exist in the job's own.
fs::path Checkpoint::choose_new_path(const std::string& name) {
    for (int number = 1; job_directory_.empty(); ++number)
        if (list_entries(get_job_directory(number), frame_file_prefix).empty())
            job_directory_ = get_job_directory(number);
    fs::path path = job_directory_ / name;
    for (int number = 1; is_existing_path(path); ++number) path = get_job_directory(number) / name;
    return path;
}

void Checkpoint::set_frame(int frame) {
    frame_ = frame;
    tile_paths_.clear();
    tile_formats_.clear();
}

std::optional<StoredFilm> Checkpoint::load_tile(int index, const FindMismatch& find_mismatch) {
    std::vector<std::pair<fs::path, StoredFilm>> matches;
    std::string message;
    for (const fs::path& directory : get_existing_directories()) {
        const fs::path path = directory / format_tile_name(index);
        if (!is_existing_path(path)) continue;
        try {
            const StoredFilm header = read_film_header(path);
            const std::string cause = header.tiles.contains(index) ? find_mismatch(header) : "its tiling differs";
            if (cause.empty())
                matches.emplace_back(path, read_film(path));
            else if (header.fingerprint.format > 1 && message.empty())  // the migration has logged format 1 mismatches
                message = fmt::format("{} belongs to another job: {}.", directory.string(), cause);
        } catch (const Error& error) {
            message = error.what();
        }
    }
    if (matches.empty()) {
        if (!message.empty() && !std::exchange(has_logged_mismatch_, true))
            log_(message + " Starting from sample 0. That checkpoint is kept.");
        return std::nullopt;
    }
    auto& [best_path, best] = *std::ranges::max_element(matches, {}, [index](const auto& match) {
        return std::pair{match.second.tiles.at(index).film.sample_count, match.second.fingerprint.format};
    });
    for (const auto& [path, film] : matches) {
        if (film.tiling != best.tiling) continue;
        tile_formats_[path] = film.fingerprint.format;
        for (const StopCriteria& job : film.unfinished_jobs)
            if (!std::ranges::contains(best.unfinished_jobs, job)) best.unfinished_jobs.push_back(job);
    }
    if (best.fingerprint.format > 1) {
        tile_paths_[index] = best_path;
        if (job_directory_.empty()) job_directory_ = best_path.parent_path();
    }
    return std::move(best);
}

bool Checkpoint::save_tiles(StoredFilm film, const View& view) {
    std::map<int, TileFilm> tiles = std::exchange(film.tiles, {});
    while (!tiles.empty()) {
        film.tiles.clear();
        const int index = film.tiles.insert(tiles.extract(tiles.begin())).position->first;
        const fs::path path =
            tile_paths_.contains(index) ? tile_paths_[index] : choose_new_path(format_tile_name(index));
        const auto write = [&] {
            film.view = serialize_view(path, view);
            write_film(path, film);
        };
        if (!write_in_directory(path.parent_path(), write, log_, *has_logged_failure_)) return false;
        tile_paths_[index] = path;
        tile_formats_[path] = film_format;
    }
    return true;
}

// A tile of format 1 stays until the job ends, because every run reads its defaults from it.
void Checkpoint::release_tiles() {
    for (const auto& [path, format] : std::exchange(tile_formats_, {})) {
        if (format == 1)
            claim_file(path);
        else
            released_tiles_.push_back(path);
    }
}

void Checkpoint::link_finished_frames(const fs::path& pattern) const {
    if (make_numbered_path(pattern, 0).empty()) return;
    for (const auto& [frame, record] : list_format_1_frames(directory_)) {
        const fs::path output = make_numbered_path(pattern, frame);
        link_frame_copy(output, get_frame_copy_path(directory_ / format_record_name(frame), output));
    }
}

std::optional<fs::path> Checkpoint::find_frame(const fs::path& output, const MatchFrame& match) {
    std::optional<fs::path> found;
    std::string output_hash;
    for (const fs::path& directory : get_existing_directories()) {
        const fs::path record_path = directory / format_record_name(frame_);
        const std::optional<FrameRecord> record =
            is_existing_path(record_path) ? read_frame_record(record_path) : std::nullopt;
        if (!record) continue;
        const fs::path copy = get_frame_copy_path(record_path, output);
        if (!output.empty() && output_hash.empty()) output_hash = hash_file(output);
        const bool is_in_output = !output_hash.empty() && output_hash == record->image_hash;
        const fs::path& image = is_in_output ? output : copy;
        // A record whose image is missing is of no use to any job.
        const bool has_image = is_in_output || hash_file(copy) == record->image_hash;
        const FrameMatch result = has_image ? match(*record, image) : FrameMatch::superseded;
        if (result == FrameMatch::other_job) continue;
        claim_file(record_path);
        claim_file(copy);
        if (result != FrameMatch::same_job || found) continue;
        if (job_directory_.empty() && record->fingerprint.format > 1) job_directory_ = directory;
        found = image;
    }
    if (found && !output.empty() && found != output) write_file_atomically(output, read_file(*found));
    return found;
}

std::function<void()> Checkpoint::make_frame_saver(Fingerprint fingerprint, const fs::path& output, ByteImage image) {
    const fs::path record_path = choose_new_path(format_record_name(frame_));
    const fs::path copy = get_frame_copy_path(record_path, output);
    claim_file(record_path);
    claim_file(copy);
    return [record_path, copy, output, fingerprint = std::move(fingerprint), image = std::move(image),
            tiles = std::exchange(released_tiles_, {}), tell = log_, told_of_failure = has_logged_failure_] {
        const auto write = [&] {
            remove_files(std::array{copy});
            if (output.empty())
                write_image(copy, image);
            else
                link_frame_copy(output, copy);
            write_frame_record(record_path,
                               {fingerprint, compute_content_hash(read_file(output.empty() ? copy : output))});
            remove_files(tiles);
        };
        write_in_directory(record_path.parent_path(), write, tell, *told_of_failure);
    };
}

bool Checkpoint::has_frame(int frame, const std::string& job, const fs::path& file) {
    set_frame(frame);
    const auto match = [&job](const FrameRecord& record, const fs::path& /*image*/) {
        return record.fingerprint.scene_hash == job ? FrameMatch::same_job : FrameMatch::other_job;
    };
    return find_frame(file, match).has_value();
}

void Checkpoint::save_frame(int frame, const std::string& job, const fs::path& file) {
    // Looking the frame up also claims the records that this one replaces.
    if (!has_frame(frame, job, file)) make_frame_saver({job}, file)();
}

fs::path Checkpoint::write_partial_output(const fs::path& output,
                                          const std::function<void(const fs::path& path)>& write) const {
    const fs::path hash_path = directory_ / partial_hash_name;
    std::error_code ignored;
    if (fs::is_regular_file(output, ignored) && hash_file(hash_path) != compute_content_hash(hash_file(output))) {
        const fs::path path = directory_ / ("partial" + output.extension().string());
        return write_in_directory(directory_, [&] { write(path); }, log_, *has_logged_failure_) ? path : fs::path{};
    }
    write(output);
    if (fs::is_directory(directory_, ignored))
        write_in_directory(
            directory_, [&] { write_file_atomically(hash_path, hash_file(output)); }, log_, *has_logged_failure_);
    return output;
}

void Checkpoint::remove() const {
    remove_files(released_tiles_);
    remove_files(claimed_files_);
    // If this job has not used the checkpoint, the partial output belongs to another job and may be its only result.
    const bool has_used_checkpoint = !job_directory_.empty() || !released_tiles_.empty() || !claimed_files_.empty();
    remove_files(list_entries(directory_, has_used_checkpoint ? "partial." : partial_hash_name));
    std::vector<fs::path> directories = list_entries(directory_, job_directory_prefix);
    directories.push_back(directory_);
    // A file or directory of that name may belong to the user.
    for (const fs::path& directory : directories) {
        std::error_code ignored;
        if (!fs::is_directory(directory, ignored) || !list_entries(directory, frame_file_prefix).empty()) continue;
        remove_files(list_entries(directory, ".clview-"));  // temporary files of a killed run
        fs::remove(directory, ignored);
    }
}

Checkpoint open_checkpoint(const fs::path& output, LogCallback log) {
    return {output.string() + ".checkpoint", std::move(log)};
}

Checkpoint open_checkpoint(const fs::path& output, int first_frame, int last_frame, LogCallback log) {
    return open_checkpoint(fmt::format("{}.{}-{}", output.string(), first_frame, last_frame), std::move(log));
}

}  // namespace clview::detail
