#include "ui/unsaved_edits.h"

#include <gmock/gmock.h>

#include "support/edit_records.h"

namespace clview::detail {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Drives UnsavedEdits as a window does.
struct EditingSession {
    explicit EditingSession(const std::vector<std::string>& files, Values opened = {}) : values{std::move(opened)} {
        unsaved.track_view({.inputs = {files}, .has_scene = true}, values);
    }

    void set_value(const std::string& key, const std::string& value) {
        values[key] = value;
        unsaved.store_changes(values);
    }

    Values values;
    std::vector<std::string> errors;
    UnsavedEdits unsaved{get_store_directory(), [this](const std::string& message) { errors.push_back(message); }};
};

TEST(UnsavedEdits, TwoWindowsKeepSeparateRecords) {
    {
        EditingSession first{{"/a.obj"}};
        first.set_value("object.x.scale", "2");
        EditingSession second{{"/a.obj"}};
        EXPECT_EQ(second.unsaved.get_recovered_record_count(), 0) << "the first window is still open";
        second.set_value("object.y.scale", "3");
        EditingSession third{{"/a.obj"}};
        third.set_value("object.z.scale", "4");
        third.unsaved.mark_saved(third.values);
    }
    EXPECT_EQ(EditingSession{{"/b.obj"}}.unsaved.get_recovered_record_count(), 0);
    EditingSession later{{"/a.obj"}};
    ASSERT_EQ(later.unsaved.get_recovered_record_count(), 2);
    EXPECT_EQ(EditingSession{{"/a.obj"}}.unsaved.get_recovered_record_count(), 0)
        << "only one window recovers a record";
    later.unsaved.restore_recovered_record(later.values);
    later.unsaved.restore_recovered_record(later.values);
    EXPECT_EQ(later.values, (Values{{"object.x.scale", "2"}, {"object.y.scale", "3"}}));
    EXPECT_EQ(count_edit_records(), 1);
}

TEST(UnsavedEdits, IncludeResetsAndPersistUntilDiscarded) {
    const Values saved{{"object.x.scale", "2"}, {"camera.fov", "30"}};
    {
        EditingSession session{{"/a.obj", "/b.obj"}, saved};
        session.set_value("camera.fov", "20");
        EXPECT_FALSE(fs::exists(get_store_directory())) << "no edit differs from the opened view";
        session.values.erase("object.x.scale");
        session.set_value("object.y.scale", "3");
    }
    write_file_atomically(get_store_directory() / "1.json", "{damaged");
    EditingSession{{"/a.obj"}}.unsaved.postpone_recovered_record();
    {
        EditingSession session{{"/b.obj", "/a.obj"}, saved};
        ASSERT_EQ(session.unsaved.get_recovered_record_count(), 1);
        session.unsaved.restore_recovered_record(session.values);
        EXPECT_EQ(session.values, (Values{{"object.y.scale", "3"}, {"camera.fov", "30"}}));
    }
    EditingSession{{"/a.obj"}}.unsaved.discard_recovered_record();
    EXPECT_EQ(EditingSession{{"/a.obj"}}.unsaved.get_recovered_record_count(), 0);
}

TEST(UnsavedEdits, UnwritableDirectoryIsReportedOnce) {
    write_file_atomically(get_scratch_directory() / "state", "not a directory");
    EditingSession session{{"/a.obj"}};
    session.set_value("object.x.scale", "2");
    session.set_value("object.x.scale", "3");
    EXPECT_THAT(session.errors, ElementsAre(HasSubstr("save the view")));
    EXPECT_FALSE(session.unsaved.close_view(session.values));
}

}  // namespace
}  // namespace clview::detail
