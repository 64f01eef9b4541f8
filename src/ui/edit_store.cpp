#include "ui/edit_store.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <functional>
#include <optional>
#include <random>
#include <utility>

#include <fmt/core.h>

#include "core/hash.h"
#include "core/json.h"
#include "core/number.h"
#include "settings/view.h"

namespace clview::detail {
namespace {

constexpr int edit_record_version = 1;
constexpr u64 max_record_id = u64{1} << 62U;  // an id is also a file offset

std::optional<EditRecord> read_record(const fs::path& path, u64 id) {
    try {
        const auto json = parse_json(read_file(path));
        if (json.at("version") != edit_record_version) return std::nullopt;
        return EditRecord{id, json.at("models"), json.at("edits"), json.at("removed"), json.at("modified")};
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

}  // namespace

std::vector<std::string> identify_models(const std::vector<std::string>& files) {
    std::vector<std::string> ids;
    for (const std::string& file : filter_files(files, FileKind::model)) {
        std::error_code error;
        const fs::path canonical = fs::weakly_canonical(file, error);
        ids.push_back(compute_content_hash(error ? file : canonical.string()));
    }
    if (ids.empty()) ids.emplace_back("demo");
    std::ranges::sort(ids);
    return ids;
}

EditStore::EditStore(fs::path directory) : directory_{std::move(directory)} {}

EditStore::~EditStore() {
    if (lock_descriptor_ >= 0) close(lock_descriptor_);
}

fs::path EditStore::get_record_path(u64 id) const { return directory_ / fmt::format("{}.json", id); }

// An atomic write replaces a record's inode, so its lock is the byte at offset `id` of one shared, empty file.
// Returns false only if another store holds the lock.
bool EditStore::set_lock(u64 id, short lock_type) {
    if (lock_descriptor_ < 0)
        lock_descriptor_ = open((directory_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    struct flock range{.l_type = lock_type, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(id), .l_len = 1};
    return fcntl(lock_descriptor_, F_OFD_SETLK, &range) == 0 || errno != EAGAIN;
}

std::vector<EditRecord> EditStore::lock_records(const std::vector<std::string>& model_ids, u64 excluded_id) {
    const auto read_if_matching = [&](u64 id) {
        std::optional<EditRecord> record = read_record(get_record_path(id), id);
        if (record && !std::ranges::includes(record->model_ids, model_ids) &&
            !std::ranges::includes(model_ids, record->model_ids))
            record.reset();
        return record;
    };
    std::vector<EditRecord> records;
    std::error_code error;
    for (fs::directory_iterator entry{directory_, error}; !error && entry != fs::directory_iterator{};
         entry.increment(error)) {
        const u64 id = parse_number<u64>(entry->path().stem().string()).value_or(0);
        if (id == 0 || id == excluded_id || entry->path() != get_record_path(id)) continue;
        if (!read_if_matching(id) || !set_lock(id, F_WRLCK)) continue;
        // Its owner may have rewritten or removed it before releasing the lock.
        if (std::optional<EditRecord> record = read_if_matching(id))
            records.push_back(std::move(*record));
        else
            unlock_record(id);
    }
    std::ranges::sort(records, std::greater{}, &EditRecord::modified_milliseconds);
    return records;
}

void EditStore::write_record(EditRecord& record) {
    fs::create_directories(directory_);
    if (record.id == 0) {
        std::random_device entropy;
        record.id = std::uniform_int_distribution<u64>{1, max_record_id}(entropy);
        set_lock(record.id, F_WRLCK);
    }
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    record.modified_milliseconds = std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
    const Json json{{"version", edit_record_version},
                    {"models", record.model_ids},
                    {"edits", record.edits},
                    {"removed", record.removed_keys},
                    {"modified", record.modified_milliseconds}};
    write_file_atomically(get_record_path(record.id), format_json(json, {.indent = 2}) + "\n");
}

void EditStore::unlock_record(u64 id) { set_lock(id, F_UNLCK); }

void EditStore::remove_record(u64 id) {
    std::error_code ignored;  // a record that cannot be removed is offered again later
    fs::remove(get_record_path(id), ignored);
    unlock_record(id);
}

}  // namespace clview::detail
