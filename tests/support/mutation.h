// Seeded file mutation, for fuzzing parsers.
#pragma once

#include <array>
#include <cstdlib>
#include <random>
#include <string>

namespace clview::detail {

// CLVIEW_FUZZ=N multiplies the round count of every fuzz test by N.
inline int get_fuzz_round_count(int default_count) {
    const char* factor = std::getenv("CLVIEW_FUZZ");
    return default_count * (factor != nullptr ? std::stoi(factor) : 1);
}

// Applies 1 to 4 mutations: truncation, deletion, duplication, byte changes and extreme numbers.
inline std::string mutate_bytes(std::string bytes, std::mt19937& random) {
    using namespace std::string_view_literals;
    constexpr std::array extremes{"\xFF\xFF\xFF\xFF"sv,
                                  "\xFF\xFF\xFF\x7F"sv,
                                  "\0\0\0\0"sv,
                                  "-1"sv,
                                  "1e39"sv,
                                  "99999999999"sv,
                                  "nan"sv,
                                  "\n"sv,
                                  "\r"sv,
                                  "\""sv,
                                  "/*"sv,
                                  "{"sv,
                                  ")"sv};
    for (size_t remaining = 1 + random() % 4; remaining > 0 && !bytes.empty(); --remaining) {
        // Half of the mutations are in the first 256 bytes, which hold the headers.
        const size_t offset = random() % (random() % 2 == 0 ? bytes.size() : std::min<size_t>(bytes.size(), 256));
        const size_t length = 1 + random() % 16;
        const std::string_view extreme = extremes[random() % extremes.size()];
        switch (random() % 8) {
            case 0: bytes.resize(offset); break;
            case 1: bytes.erase(offset, length); break;
            case 2: bytes.insert(offset, bytes.substr(random() % bytes.size(), length)); break;
            case 3: bytes.insert(offset, extreme); break;
            case 4: bytes.replace(offset, extreme.size(), extreme); break;
            case 5: bytes[offset] = static_cast<char>('0' + random() % 10); break;
            default: bytes[offset] = static_cast<char>(random());
        }
    }
    return bytes;
}

}  // namespace clview::detail
