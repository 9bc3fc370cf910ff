# Text stands apart from OpenCV and FFmpeg, so that a window can draw it too.
l1face_library(text SOURCES typesetter.cpp utf8.cpp PUBLIC l1face::core PRIVATE Freetype::Freetype Fontconfig::Fontconfig)

l1face_library(io
  SOURCES
    annotator.cpp demuxer.cpp media_kind.cpp orientation.cpp photo.cpp photo_codecs.cpp scaler.cpp timecode.cpp
    video_reader.cpp video_writer.cpp
    camera_feed.cpp decoding.cpp live_source.cpp receiver.cpp recording_feed.cpp source_address.cpp stream_feed.cpp
  PUBLIC l1face::core l1face::text
  PRIVATE fmt::fmt opencv::core opencv::imgcodecs JPEG::JPEG PNG::PNG PkgConfig::Heif PkgConfig::FFmpeg Threads::Threads)
