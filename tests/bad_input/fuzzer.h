// A mutation fuzzer for parsers that read a file. fuzzer_test.cpp shows that it detects faulty parsers.
#pragma once

#include <functional>
#include <string>

#include "core/file.h"

namespace clview::detail {

// Must return or throw Error.
using Parser = std::function<void(const fs::path&)>;

struct FuzzResult {
    int mutation_count = 0;
    int rejected_count = 0;

    [[nodiscard]] double get_rejected_fraction() const { return static_cast<double>(rejected_count) / mutation_count; }

    FuzzResult& operator+=(const FuzzResult& other) {
        mutation_count += other.mutation_count;
        rejected_count += other.rejected_count;
        return *this;
    }
};

// Writes `bytes` to `file_name` in the scratch directory, and returns whether `parse` throws Error for it. Any other
// exception fails the test. The file remains for debugging.
bool is_rejected(const std::string& file_name, const std::string& bytes, const Parser& parse);

// Fails the test if `parse` rejects `seed`. Otherwise parses get_fuzz_round_count(round_count) deterministic mutations
// of `seed`, and stops at the first failure.
FuzzResult fuzz_parser(const std::string& file_name, const std::string& seed, int round_count, const Parser& parse);

}  // namespace clview::detail
