#include "job/frame_record.h"

#include <sstream>

#include "core/json.h"
#include "job/stop_criteria.h"
#include "settings/setting_flags.h"

namespace clview::detail {
namespace {

constexpr std::string_view frame_prefix_1 = "clview frame 1 ";
constexpr std::string_view frame_prefix_2 = "clview frame 2\n";

}  // namespace

void write_frame_record(const fs::path& path, const FrameRecord& record) {
    const Json json{
        {"scene", record.fingerprint.scene_hash}, {"image", record.image_hash}, {"values", record.fingerprint.values}};
    write_file_atomically(path, std::string{frame_prefix_2} + format_json(json) + "\n");
}

std::optional<FrameRecord> read_frame_record(const fs::path& path) {
    try {
        const std::string text = read_file(path);
        if (text.starts_with(frame_prefix_1)) {
            FrameRecord record{.fingerprint = {.format = 1}};
            std::istringstream{text.substr(frame_prefix_1.size())} >> record.fingerprint.scene_hash >>
                record.image_hash;
            return record;
        }
        if (!text.starts_with(frame_prefix_2)) return std::nullopt;
        const Json json = parse_json(text.substr(frame_prefix_2.size()));
        FrameRecord record{{json.at("scene"), json.at("values").get<Values>()}, json.at("image")};
        parse_stop_criteria(record.fingerprint.values);  // validates the values
        return record;
    } catch (const Error&) {
        return std::nullopt;
    } catch (const Json::exception&) {
        return std::nullopt;
    }
}

FrameMatch match_frame(const Fingerprint& stored, const Fingerprint& current) {
    if (!describe_difference(stored, current).empty()) return FrameMatch::other_job;
    const auto is_equal = [&](const std::string& key) {
        return !stored.values.contains(key) || !current.values.contains(key) ||
               stored.values.at(key) == current.values.at(key);
    };
    // Of the job_control settings, the stop criteria and the denoiser are compared below. The others affect a frame
    // only through its time and camera.
    for (const auto& [key, text] : stored.values)
        if (!affects_samples(key) && !has_setting_flag(key, ParamFlags::job_control) && !is_equal(key))
            return FrameMatch::other_job;
    const StopCriteria stored_criteria = parse_stop_criteria(stored.values);
    const StopCriteria criteria = parse_stop_criteria(current.values);
    if (criteria == stored_criteria && is_equal("trace.denoise")) return FrameMatch::same_job;
    return criteria.includes(stored_criteria) ? FrameMatch::superseded : FrameMatch::other_job;
}

}  // namespace clview::detail
