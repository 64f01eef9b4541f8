// A host copy of a film's sums, for merging, noise estimation and storage.
#pragma once

#include "core/image.h"

namespace clview::detail {

struct RawFilm {
    FloatImage sums;         // as Film::get_sums()
    FloatImage half_buffer;  // as Film::get_half_buffer(); may be empty
    int sample_count = 0;    // mean samples per pixel
    u64 dropped_sample_count = 0;
};

// Adds `other`, which must hold independent samples of the same view. `total` may be empty.
void merge_film(RawFilm& total, RawFilm other);

// Each pixel's weighted mean. Alpha is 1.
FloatImage resolve_film(const RawFilm& film);

// Estimates the relative RMS error per channel, with values regularized by a tenth of the image mean. Infinite unless
// the half buffer holds some, but not all, of the samples.
double estimate_noise(const RawFilm& film);

}  // namespace clview::detail
