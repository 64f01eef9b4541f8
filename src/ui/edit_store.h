// Unsaved edits on disk: one JSON file for each window and model.
#pragma once

#include <string>
#include <vector>

#include "core/file.h"
#include "core/types.h"
#include "params/values.h"

namespace clview::detail {

struct EditRecord {
    u64 id = 0;
    std::vector<std::string> model_ids;      // from identify_models
    Values edits;                            // all edits of the window
    std::vector<std::string> removed_keys;   // edits of the saved view that the window had reset
    std::int64_t modified_milliseconds = 0;  // since the Unix epoch
};

// A sorted hash of the canonical path of each model among `files`; one fixed value for the demo scene.
std::vector<std::string> identify_models(const std::vector<std::string>& files);

// A record is written or removed only by the store that has locked it. The kernel releases the locks when the process
// ends, however that happens.
class EditStore {
public:
    // `directory` is created by the first write.
    explicit EditStore(fs::path directory);
    EditStore(const EditStore&) = delete;
    EditStore& operator=(const EditStore&) = delete;
    ~EditStore();

    // Locks and returns, newest first, the unlocked records whose models include `model_ids` or are included in them.
    // Skips unreadable files and the record `excluded_id`.
    std::vector<EditRecord> lock_records(const std::vector<std::string>& model_ids, u64 excluded_id);

    // Sets the modification time and, if `record.id` is 0, assigns and locks a new id. Throws on an I/O error.
    void write_record(EditRecord& record);

    void unlock_record(u64 id);
    void remove_record(u64 id);

private:
    [[nodiscard]] fs::path get_record_path(u64 id) const;
    bool set_lock(u64 id, short lock_type);

    fs::path directory_;
    int lock_descriptor_ = -1;
};

}  // namespace clview::detail
