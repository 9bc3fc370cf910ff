#include "render/overlay/typesetter.h"

#include <fontconfig/fontconfig.h>
#include <freetype/freetype.h>
#include <l1face/error.h>

#include <algorithm>
#include <span>

#include "render/overlay/utf8.h"

namespace l1face {
namespace {

struct Release {
  void operator()(FcPattern* pattern) const { FcPatternDestroy(pattern); }
  void operator()(FcFontSet* fonts) const { FcFontSetDestroy(fonts); }
  void operator()(FT_Library library) const { FT_Done_FreeType(library); }
};

/// Adds the ink of `glyph` to `line`, for a pen on the baseline at (x, y).
void stamp(const FT_GlyphSlotRec& glyph, int x, int y, Image& line) {
  const FT_Bitmap& bitmap = glyph.bitmap;
  if (bitmap.pixel_mode != FT_PIXEL_MODE_GRAY) return;
  const int left = x + glyph.bitmap_left;
  const int top = y - glyph.bitmap_top;
  const int right = std::min(left + static_cast<int>(bitmap.width), line.width());
  const int bottom = std::min(top + static_cast<int>(bitmap.rows), line.height());
  for (int row = std::max(top, 0); row < bottom; ++row) {
    const uint8_t* ink = bitmap.buffer + (row - top) * bitmap.pitch;
    uint8_t* out = line.row(row);
    for (int column = std::max(left, 0); column < right; ++column)
      out[column] = std::max(out[column], ink[column - left]);
  }
}

}  // namespace

class Typesetter::Fonts {
 public:
  explicit Fonts(const char* style) {
    FT_Library library = nullptr;
    if (FT_Init_FreeType(&library) != 0) throw std::bad_alloc();
    library_.reset(library);
    const std::unique_ptr<FcPattern, Release> wish(FcNameParse(reinterpret_cast<const FcChar8*>(style)));
    FcConfigSubstitute(nullptr, wish.get(), FcMatchPattern);
    FcDefaultSubstitute(wish.get());
    FcResult result{};
    sorted_.reset(FcFontSort(nullptr, wish.get(), FcFalse, nullptr, &result));
    if (sorted_) {
      for (FcPattern* font : std::span(sorted_->fonts, sorted_->nfont)) add(font);
    }
    if (face_with(U'?') == nullptr) {
      throw Error(Errc::not_found, "there is no font to draw names with; install one, such as fonts-dejavu-core");
    }
  }

  /// Null if it cannot be drawn. Valid until the next call.
  const FT_GlyphSlotRec* glyph(char32_t character, int pixels) {
    FT_Face face = face_with(character);
    if (face == nullptr) face = face_with(U'?');  // Gives that font's empty box.
    if (FT_Set_Pixel_Sizes(face, 0, pixels) != 0) return nullptr;
    constexpr FT_Int32 kFlags = FT_LOAD_RENDER | FT_LOAD_NO_BITMAP | FT_LOAD_TARGET_LIGHT;
    return FT_Load_Char(face, character, kFlags) == 0 ? face->glyph : nullptr;
  }

 private:
  struct Font {
    FcCharSet* characters = nullptr;
    FcChar8* file = nullptr;
    int index = 0;
    FT_Face face = nullptr;  ///< Opened on first use, and freed with the library.
  };

  void add(FcPattern* pattern) {
    Font font;
    FcBool outlines = FcFalse;
    FcBool coloured = FcFalse;
    FcPatternGetBool(pattern, FC_OUTLINE, 0, &outlines);
    FcPatternGetBool(pattern, FC_COLOR, 0, &coloured);
    FcPatternGetCharSet(pattern, FC_CHARSET, 0, &font.characters);
    FcPatternGetString(pattern, FC_FILE, 0, &font.file);
    FcPatternGetInteger(pattern, FC_INDEX, 0, &font.index);
    if (outlines && !coloured && font.characters != nullptr && font.file != nullptr) fonts_.push_back(font);
  }

  FT_Face face_with(char32_t character) {
    for (Font& font : fonts_) {
      if (!FcCharSetHasChar(font.characters, character)) continue;
      if (font.face == nullptr) FT_New_Face(library_.get(), reinterpret_cast<char*>(font.file), font.index, &font.face);
      if (font.face != nullptr) return font.face;
    }
    return nullptr;
  }

  std::unique_ptr<FT_LibraryRec_, Release> library_;
  std::unique_ptr<FcFontSet, Release> sorted_;  ///< Owns what fonts_ points to.
  std::vector<Font> fonts_;                     ///< The closest to the wish first.
};

Typesetter::Typesetter() : Typesetter(Weight::bold) {}
Typesetter::Typesetter(Weight weight)
    : fonts_(std::make_unique<Fonts>(weight == Weight::bold ? "sans-serif:bold" : "sans-serif")) {}
Typesetter::~Typesetter() = default;

Image Typesetter::render(std::string_view utf8, int pixels) { return render(decode_utf8(utf8), pixels); }

Image Typesetter::render(std::u32string_view text, int pixels) {
  const auto for_each_glyph = [&](const auto& use) {
    int pen = 0;
    for (const char32_t character : text) {
      const FT_GlyphSlotRec* glyph = fonts_->glyph(character, pixels);
      if (glyph == nullptr) continue;
      use(*glyph, pen);
      pen += static_cast<int>((glyph->advance.x + 32) / 64);
    }
    return pen;
  };
  const int width = for_each_glyph([](const FT_GlyphSlotRec&, int) {});
  Image line(PixelFormat::grey, width + 1, pixels * 7 / 5);
  const int baseline = pixels * 21 / 20;
  for_each_glyph([&](const FT_GlyphSlotRec& glyph, int pen) { stamp(glyph, pen, baseline, line); });
  return line;
}

}  // namespace l1face
