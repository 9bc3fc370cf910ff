l1face_library(tracking SOURCES assignment.cpp association.cpp motion.cpp tracker.cpp PUBLIC l1face::core)
