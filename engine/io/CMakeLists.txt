# Text stands apart from OpenCV and FFmpeg, so that a window can draw it too.
l1face_library(text SOURCES typesetter.cpp utf8.cpp PUBLIC l1face::core PRIVATE Freetype::Freetype Fontconfig::Fontconfig)

l1face_library(io
  SOURCES
    photo.cpp bitmap.cpp heif.cpp jpeg.cpp png.cpp tiff.cpp webp.cpp media_kind.cpp orientation.cpp
    annotator.cpp demuxer.cpp scaler.cpp timecode.cpp video_reader.cpp video_writer.cpp
    camera_feed.cpp decoding.cpp live_source.cpp receiver.cpp recording_feed.cpp source_address.cpp stream_feed.cpp
  PUBLIC l1face::core l1face::text
  PRIVATE fmt::fmt opencv::core JPEG::JPEG PNG::PNG PkgConfig::Photos PkgConfig::FFmpeg Threads::Threads)
