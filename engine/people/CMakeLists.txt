l1face_library(people
  SOURCES admission.cpp calibrate.cpp calibrate_folder.cpp check_people.cpp embed_photos.cpp enroller.cpp
    error_curves.cpp exchange_people.cpp face_samples.cpp migrate.cpp settle_precision.cpp stored_faces.cpp
    tagged_people.cpp
  PUBLIC l1face::identity l1face::media l1face::storage l1face::tags
  PRIVATE fmt::fmt)
