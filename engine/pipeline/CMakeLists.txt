l1face_library(pipeline
  SOURCES backdrop.cpp change_map.cpp cut_detector.cpp face_finder.cpp face_patch.cpp face_track.cpp grey_frame.cpp
    heads.cpp hindsight.cpp mask_paths.cpp pipeline.cpp recent_frames.cpp search_schedule.cpp stream.cpp surroundings.cpp
  PUBLIC l1face::vision l1face::tracking)
