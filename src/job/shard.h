#pragma once

#include <cstdint>

namespace clview::detail {

// The half-open range [first, end).
struct Interval {
    int first = 0;
    int end = 0;

    [[nodiscard]] int size() const { return end - first; }
    bool operator==(const Interval&) const = default;
};

// One of several runs that divide a job's samples, frames or files among them.
struct Shard {
    int index = 0;
    int count = 1;

    [[nodiscard]] Interval get_subrange(Interval range) const {
        const auto get_boundary = [&](int number) {
            return range.first + static_cast<int>(std::int64_t{range.size()} * number / count);
        };
        return {get_boundary(index), get_boundary(index + 1)};
    }
};

}  // namespace clview::detail
