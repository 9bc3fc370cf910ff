l1face_library(enrolment
  HEADERS l1face/enrolment.h l1face/photo_embedding.h l1face/upkeep.h
  SOURCES admission.cpp enroller.cpp find_doubts.cpp picture_faces.cpp stored_faces.cpp
  PUBLIC l1face::identity
  PRIVATE l1face::jpeg fmt::fmt)
