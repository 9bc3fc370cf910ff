l1face_library(jobs
  SOURCES annotated_video.cpp appearances.cpp embed_photos.cpp json_lines.cpp npy.cpp outputs.cpp scan.cpp
  PUBLIC l1face::pipeline l1face::vision l1face::gallery l1face::models l1face::io
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
target_sources(l1face_jobs PRIVATE calibrate.cpp enroll.cpp error_curves.cpp face_samples.cpp)
target_sources(l1face_jobs PRIVATE live_gallery.cpp live_session.cpp live_worker.cpp presence.cpp)
