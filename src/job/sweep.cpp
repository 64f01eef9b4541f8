#include "job/sweep.h"

namespace clview::detail {

std::vector<SweptValues> list_combinations(const std::vector<Sweep>& sweeps) {
    std::vector<SweptValues> all(1);
    for (const Sweep& sweep : sweeps) {
        std::vector<SweptValues> extended;
        for (const SweptValues& prefix : all)
            for (const std::string& value : sweep.values) extended.emplace_back(prefix).emplace_back(sweep.key, value);
        all = std::move(extended);
    }
    return all;
}

}  // namespace clview::detail
