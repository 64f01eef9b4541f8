// Reads, writes and merges film files. docs/cluster.md describes the format.
#pragma once

#include "film/raw_film.h"
#include "job/fingerprint.h"
#include "job/shard.h"
#include "job/stop_criteria.h"
#include "job/tiling.h"

namespace clview::detail {

// The key of the shard, as I/N, in a checkpoint's fingerprint. Its spelling is part of the file format.
inline constexpr const char* checkpoint_shard_key = "the shard";

struct TileFilm {
    RawFilm film;
    std::vector<Interval> ranges;  // sample indices, sorted
    double seconds = 0;            // render time
    bool is_complete = false;      // its run reached a stop criterion
};

struct StoredFilm {
    Fingerprint fingerprint;
    Tiling tiling;
    int job_samples = 0;  // over all shards; 0 under a time or noise limit without a sample count
    std::string view;     // the job's serialized view; may be empty
    std::map<int, TileFilm> tiles;
    std::vector<StopCriteria> unfinished_jobs;  // in a checkpoint: the renders that resume from these samples

    // The minimum over all tiles; 0 if a tile is missing.
    [[nodiscard]] int get_sample_count() const;
};

bool is_film_file(const fs::path& path);  // by its extension

// Writes atomically, in the format version film.fingerprint.format.
void write_film(const fs::path& path, const StoredFilm& film);

// Throws an Error that names `path` unless it is a valid film file of format 1 or 2.
StoredFilm read_film(const fs::path& path);

// Like read_film(), but the pixels are neither read nor verified.
StoredFilm read_film_header(const fs::path& path);

// Sums the films. Throws Error if two belong to different jobs or contain the same sample. The result has the newest of
// their formats and the view of the first.
StoredFilm merge_films(const std::vector<fs::path>& paths);

}  // namespace clview::detail
