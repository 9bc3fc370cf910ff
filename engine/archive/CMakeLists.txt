l1face_library(archive
  HEADERS l1face/archive_options.h l1face/browsing.h l1face/findings.h
  SOURCES
    store/checkpoints.cpp store/decisions.cpp store/drawn_faces.cpp store/file_identity.cpp store/index_schema.cpp
    store/index_upgrade.cpp store/pictures.cpp store/places.cpp store/scan_index.cpp store/scan_record.cpp
    reading/drawing.cpp reading/file_feed.cpp reading/file_reader.cpp reading/folder_rules.cpp reading/folder_sweep.cpp
    reading/indexer.cpp reading/inheritance.cpp reading/picture_edit.cpp reading/recorder.cpp reading/scan_task.cpp
    reading/stretch_joiner.cpp reading/stretch_record.cpp reading/stretch_runner.cpp
    questions/browse.cpp questions/catalogue.cpp questions/census.cpp questions/cover_picture.cpp questions/faces.cpp
    questions/file_list.cpp questions/file_lists.cpp questions/findings.cpp questions/group_verdicts.cpp
    questions/likeliest.cpp questions/mask_plan.cpp questions/matched_tracks.cpp questions/names.cpp
    questions/open_tags.cpp questions/overview.cpp questions/replay.cpp questions/review.cpp questions/similar_faces.cpp
    questions/suggestions.cpp
    changes/editor.cpp changes/face_edits.cpp changes/index_store.cpp changes/place_edits.cpp changes/pruning.cpp
    changes/setup.cpp changes/visit_edits.cpp
    memory/folder_poll.cpp memory/folder_watch.cpp memory/follower.cpp memory/mirror.cpp memory/tag_reader.cpp
  PUBLIC l1face::live
  PRIVATE fmt::fmt)
