l1face_library(tracking SOURCES assignment.cpp association.cpp evidence.cpp motion.cpp tracker.cpp PUBLIC l1face::core)
