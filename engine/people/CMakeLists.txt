l1face_library(people
  HEADERS l1face/enrolment.h l1face/photo_embedding.h l1face/upkeep.h
  SOURCES admission.cpp calibrate.cpp calibrate_folder.cpp check_people.cpp embed_photos.cpp enroller.cpp
    error_curves.cpp exchange_people.cpp face_samples.cpp face_store.cpp migrate.cpp settle_precision.cpp
    store_header.cpp stored_faces.cpp tagged_people.cpp
  PUBLIC l1face::identity l1face::media l1face::storage l1face::tags
  PRIVATE fmt::fmt)
