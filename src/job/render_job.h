#pragma once

#include "job/checkpoint.h"
#include "job/image_output.h"
#include "job/run_statistics.h"

namespace clview::detail {

struct RenderJobOptions {
    Shard shard;                       // selects the sample range
    Checkpoint* checkpoint = nullptr;  // resumed from and updated, if set
    StoredFilm* input_film = nullptr;  // if set, its samples are moved out and resolved, and none are rendered
    bool adds_display_image = false;   // with an empty path, get_image() also holds what a PNG would
};

// Renders one image at final quality according to the render.* settings, in tiles if it is large.
class RenderJob {
public:
    // Short enough to keep a desktop on the same GPU responsive, and long enough for large batches.
    static constexpr double step_seconds = 0.1;

    // `engine` must be ready, and must not be used elsewhere until the job ends. The extension of `path` selects the
    // format. With an empty `path`, get_image() holds what an EXR would: linear, premultiplied RGBA and the AOVs.
    RenderJob(Engine& engine, fs::path path, const RenderJobOptions& options = {});

    // Calls advance() until the job is complete or callbacks.stop_token has stopped it.
    RunStatistics run(const JobCallbacks& callbacks = {});

    // Renders for about `seconds`. Returns false once the job is complete or stopped.
    bool advance(double seconds);

    // Makes advance() end as soon as the current tile has a sample. Later tiles stay black.
    void stop() { is_stop_requested_ = true; }
    [[nodiscard]] bool is_complete() const { return tile_index_ == tiling_.get_tile_count(); }

    // Whether the checkpoint holds all samples of a stopped job.
    [[nodiscard]] bool is_checkpoint_saved() const { return is_checkpoint_saved_; }

    // Whether the job resumed the checkpoint of a longer render, which must therefore be kept.
    [[nodiscard]] bool keeps_checkpoint() const { return keeps_checkpoint_; }

    [[nodiscard]] float get_progress() const;

    // Accumulated over the finished tiles.
    [[nodiscard]] const Status& get_status() const { return status_; }
    [[nodiscard]] int get_resumed_samples() const { return resumed_samples_; }  // maximum over the tiles
    [[nodiscard]] double get_noise() const { return noise_; }  // maximum over the tiles, if render.noise is set

    // Valid once the job has ended, and until its output is written.
    [[nodiscard]] RenderedImage& get_image() { return image_; }
    [[nodiscard]] View make_view() const { return make_image_view(engine_, tiling_.size, status_.samples); }

    // Writes the result to the job's path, or to `other_path`, which must have the same extension. Call it once, after
    // the job has ended.
    void write_output(const fs::path& other_path = {}) { make_output_writer(other_path)(); }

    // Moves the result into a function that does write_output() on any thread, and that may outlive the job.
    std::function<void()> make_output_writer(const fs::path& other_path = {});

private:
    void begin_tile();
    void end_tile(bool is_tile_complete);
    [[nodiscard]] double get_time_fraction() const;
    bool is_time_limit_reached(int samples_before, double step);
    bool is_noise_target_reached();
    StoredFilm make_empty_film();
    StoredFilm make_empty_checkpoint();
    [[nodiscard]] TileFilm read_tile_film(bool is_tile_complete) const;
    std::string find_mismatch(const StoredFilm& stored);
    std::optional<TileFilm> load_checkpoint_tile();
    [[nodiscard]] bool has_reached(const StopCriteria& job) const;
    void checkpoint_tile(bool is_tile_complete, bool is_finished);
    void save_checkpoint(bool is_finished);

    Engine& engine_;
    fs::path path_;
    RenderJobOptions options_;
    Tiling tiling_;
    StopCriteria criteria_;
    Interval sample_range_;  // this shard's sample indices
    int tile_samples_;
    double seconds_per_tile_ = 0;  // 0 once the sample count is fixed
    int time_limited_samples_ = max_samples;
    int next_noise_check_ = max_samples;
    bool is_stop_requested_ = false;
    bool has_ended_ = false;

    int tile_index_ = 0;
    int sample_limit_ = 0;  // of the current tile
    Stopwatch tile_stopwatch_;
    double tile_resumed_seconds_ = 0;  // render time of the resumed samples
    int tile_resumed_samples_ = 0;

    std::map<int, TileFilm> unsaved_tiles_;
    Stopwatch since_start_;
    double next_checkpoint_seconds_ = 0;  // relative to since_start_
    bool is_checkpoint_saved_ = false;
    std::vector<StopCriteria> other_jobs_;  // jobs that share the resumed checkpoint and may run longer
    bool keeps_checkpoint_ = false;
    int resumed_samples_ = 0;

    RenderedImage image_;
    std::map<int, TileFilm> films_;  // replaces image_ for a film file
    double noise_ = 0;
    Status status_;
};

}  // namespace clview::detail
