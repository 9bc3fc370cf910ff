l1face_library(media
  HEADERS l1face/outputs.h l1face/preview.h l1face/source_status.h l1face/timecode.h
  SOURCES
    photo/photo.cpp photo/bitmap.cpp photo/colour.cpp photo/heif.cpp photo/heif_boxes.cpp photo/jpeg.cpp
    photo/jpeg_planes.cpp photo/png.cpp photo/tiff.cpp photo/webp.cpp
    exif.cpp folders.cpp media_kind.cpp orientation.cpp outputs.cpp picture_key.cpp preview.cpp
    scaler.cpp seal.cpp stated_day.cpp timecode.cpp tone_map.cpp
    video/browser_type.cpp video/clip.cpp video/decoding.cpp video/demuxer.cpp video/encoding.cpp
    video/frame_skipper.cpp video/outline.cpp video/page_film.cpp video/reel.cpp video/sound.cpp video/source_clock.cpp
    video/stretches.cpp video/video_reader.cpp video/video_writer.cpp
    live/camera_feed.cpp live/live_source.cpp live/receiver.cpp live/recording_feed.cpp live/source_address.cpp
    live/stream_feed.cpp live/tls_relay.cpp
  PUBLIC l1face::core
  PRIVATE l1face::jpeg l1face::storage l1face::system fmt::fmt opencv::core CURL::libcurl JPEG::JPEG PNG::PNG PkgConfig::Photos
    PkgConfig::FFmpeg Threads::Threads)
