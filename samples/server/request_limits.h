// What clients may ask of the server. docs/serve-safety.md states the same.
#pragma once

#include <chrono>
#include <cstddef>

namespace l1face::server {

constexpr size_t kMaxHeaderBytes = size_t{32} << 10;
/// Room for the most ids that a change may name.
constexpr size_t kMaxJsonBytes = size_t{256} << 10;
/// CompreFace's own limit.
constexpr size_t kMaxCompreFaceJsonBytes = size_t{10} << 20;
constexpr int kMaxJsonDepth = 16;
constexpr size_t kMaxPhotoBytes = size_t{32} << 20;
/// The photos of all requests together. A browser sends six at once.
constexpr size_t kMaxHeldBytes = 8 * kMaxPhotoBytes;

/// Each has a thread and may have a file open, and a process usually has 1,024 descriptors.
constexpr size_t kMaxConnections = 256;
/// Authorised ones under way. It leaves connections that can always make room for a newcomer.
constexpr size_t kMaxRequests = kMaxConnections / 2;
/// Heavy requests that wait for their turn. It leaves most of kMaxRequests to light ones.
constexpr size_t kMaxWaitingForTurn = 48;

/// For a request's headers to arrive, from the connection's start or its last answer.
constexpr std::chrono::seconds kTimeToArrive{10};
/// A body has that time too, and a second more for each so many bytes that have come. A poor mobile link is faster.
constexpr size_t kSlowestBytesPerSecond = size_t{16} << 10;
/// A body of unknown length that has grown too large gets its refusal if it ends this soon, and is cut off if not.
constexpr std::chrono::seconds kTimeToEndRefusedBody{2};
/// For a client that has stopped reading. A browser asks again for the rest of a paused video.
constexpr std::chrono::seconds kTimeToStall{30};

}  // namespace l1face::server
