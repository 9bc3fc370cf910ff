l1face_library(people
  SOURCES calibrate.cpp calibrate_folder.cpp embed_photos.cpp enroll_files.cpp error_curves.cpp exchange_people.cpp
    face_samples.cpp face_store.cpp migrate.cpp settle_precision.cpp store_header.cpp tagged_people.cpp
  PUBLIC l1face::enrolment l1face::media l1face::storage l1face::tags
  PRIVATE fmt::fmt)
