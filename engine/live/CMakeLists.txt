l1face_library(live
  HEADERS l1face/events.h l1face/visits.h
  SOURCES history_file.cpp history_store.cpp live_session.cpp live_worker.cpp lookout.cpp presence.cpp scene.cpp
    scenery.cpp visit_log.cpp visit_notes.cpp visit_recorder.cpp visit_table.cpp
  PUBLIC l1face::people
  PRIVATE l1face::overlay fmt::fmt Threads::Threads)
