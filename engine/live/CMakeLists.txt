l1face_library(live
  SOURCES live_session.cpp live_worker.cpp presence.cpp
  PUBLIC l1face::people
  PRIVATE fmt::fmt Threads::Threads)
