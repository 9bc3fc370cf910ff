// Network addresses as users write them.
#pragma once

#include <string>
#include <string_view>

namespace l1face {

/// Of ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);
/// The length of "rtsp://" or the like at the start of `address`, or 0.
size_t scheme_length(std::string_view address);
/// Whether it starts with a scheme or with "user:password@". A path may have turned "://" into ":/".
bool looks_like_address(std::string_view text);

}  // namespace l1face
