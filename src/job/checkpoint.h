#pragma once

#include <atomic>
#include <set>

#include "job/film_file.h"
#include "job/frame_record.h"
#include "job/job_callbacks.h"

namespace clview::detail {

// Lists the tile files in one directory of a checkpoint, sorted by name.
std::vector<fs::path> list_checkpoint_tiles(const fs::path& directory);

// Returns the format 1 records of finished frames in `directory`, by frame number.
std::map<int, FrameRecord> list_format_1_frames(const fs::path& directory);

// Returns the frame number in the name of a tile or a record.
int parse_checkpoint_frame(const fs::path& path);

// A checkpoint of format 1 may belong to another model, so a preview with fewer samples than its job does not resume
// it. Returns the cause of a mismatch, or "".
std::string find_format_1_sample_mismatch(const StopCriteria& stored, const StopCriteria& current);

// One job's access to the directory that holds the unfinished renders of an output. The first job's files are in the
// directory itself, and those of others in job-2, job-3 and so on. A job reads from all of them, and overwrites or
// removes only the files that it has written or resumed. Files of format 1 are never overwritten, because the job that
// resumes them may have another model. I/O errors go to `log` and are not fatal.
class Checkpoint {
public:
    // The directory is created on the first write.
    Checkpoint(fs::path directory, LogCallback log) : directory_{std::move(directory)}, log_{std::move(log)} {}

    [[nodiscard]] const fs::path& get_directory() const { return directory_; }

    // Selects the frame of a sequence that later loads and saves refer to.
    void set_frame(int frame);

    Fingerprint compute_fingerprint(const Engine& engine) { return fingerprinter_(engine); }
    Fingerprint describe_frame(const Engine& engine) { return fingerprinter_.describe_frame(engine); }

    // Returns why the film with this header cannot be resumed, or "" if it can.
    using FindMismatch = std::function<std::string(const StoredFilm& header)>;

    // Returns the resumable version of tile `index` with the most samples. Its unfinished_jobs is the union over all
    // resumable versions.
    std::optional<StoredFilm> load_tile(int index, const FindMismatch& find_mismatch);

    // Writes each tile of `film` to its own file, with `view`. Returns false after an I/O error.
    bool save_tiles(StoredFilm film, const View& view);

    // Marks the tiles of this frame that were loaded or saved for removal, once the frame's output is written.
    void release_tiles();

    // Hard-links the finished frames of format 1, which have no copy, into the checkpoint before a render replaces
    // them.
    void link_finished_frames(const fs::path& pattern) const;

    using MatchFrame = std::function<FrameMatch(const FrameRecord& record, const fs::path& image)>;

    // The image of this frame, if an earlier run of the job has finished it. `output` is the frame's own file, which is
    // restored if another render has replaced it; it is empty for a frame of a video.
    std::optional<fs::path> find_frame(const fs::path& output, const MatchFrame& match);

    // Returns a function, for any thread, that records this frame as finished and removes its released tiles. It is
    // called once `output` is written. If that is empty, the checkpoint stores `image`.
    std::function<void()> make_frame_saver(Fingerprint fingerprint, const fs::path& output, ByteImage image = {});

    // The equivalents of find_frame() and make_frame_saver() for a user kernel, whose job is identified by the hash
    // `job`.
    bool has_frame(int frame, const std::string& job, const fs::path& file);
    void save_frame(int frame, const std::string& job, const fs::path& file);

    // Marks `path` for deletion by remove().
    void claim_file(const fs::path& path) { claimed_files_.insert(path); }

    // Writes the image of a stopped render through `write`, and returns its path: `output`, unless that exists and is
    // not an earlier partial output. Returns an empty path if writing into the checkpoint fails.
    fs::path write_partial_output(const fs::path& output, const std::function<void(const fs::path& path)>& write) const;

    // Call after the output is written. Removes the job's frames and released tiles, and any directory left empty.
    void remove() const;

private:
    [[nodiscard]] fs::path get_job_directory(int number) const;
    const std::vector<fs::path>& get_existing_directories();
    [[nodiscard]] std::string format_tile_name(int index) const;
    fs::path choose_new_path(const std::string& name);

    fs::path directory_;
    LogCallback log_;
    int frame_ = 0;
    Fingerprinter fingerprinter_;
    std::optional<std::vector<fs::path>> existing_directories_;
    fs::path job_directory_;                // empty until the job has written or continued a file
    std::map<int, fs::path> tile_paths_;    // where this frame's tiles are saved, by index
    std::map<fs::path, int> tile_formats_;  // of every file of this frame that was loaded or saved
    std::vector<fs::path> released_tiles_;  // of format 2, until a frame saver takes them
    std::set<fs::path> claimed_files_;
    bool has_logged_mismatch_ = false;
    std::shared_ptr<std::atomic<bool>> has_logged_failure_ = std::make_shared<std::atomic<bool>>(false);
};

// Opens OUTPUT.checkpoint, or OUTPUT.FIRST-LAST.checkpoint for a range of frames, since shards share an output pattern.
Checkpoint open_checkpoint(const fs::path& output, LogCallback log);
Checkpoint open_checkpoint(const fs::path& output, int first_frame, int last_frame, LogCallback log);

}  // namespace clview::detail
