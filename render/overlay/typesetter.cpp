#include "render/overlay/typesetter.h"

#include <fontconfig/fontconfig.h>
#include <freetype/freetype.h>
#include <l1face/error.h>
#include <raqm.h>

#include <algorithm>
#include <span>

#include "render/overlay/utf8.h"

namespace l1face {
namespace {

struct Release {
  void operator()(FcPattern* pattern) const { FcPatternDestroy(pattern); }
  void operator()(FcFontSet* fonts) const { FcFontSetDestroy(fonts); }
  void operator()(FT_Library library) const { FT_Done_FreeType(library); }
  void operator()(raqm_t* layout) const { raqm_destroy(layout); }
};

constexpr FT_Int32 kLoadFlags = FT_LOAD_NO_BITMAP | FT_LOAD_TARGET_LIGHT;

/// From FreeType's sixty-fourths.
int whole_pixels(int length) { return (length + 32) >> 6; }

std::span<const raqm_glyph_t> glyphs_of(raqm_t* layout) {
  size_t count = 0;
  const raqm_glyph_t* const first = layout != nullptr ? raqm_get_glyphs(layout, &count) : nullptr;
  return {first, count};
}

int width_of(std::span<const raqm_glyph_t> glyphs) {
  int width = 0;
  for (const raqm_glyph_t& glyph : glyphs) width += whole_pixels(glyph.x_advance);
  return width;
}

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

  /// Null for no text.
  std::unique_ptr<raqm_t, Release> lay_out(std::u32string_view text, int pixels) {
    std::unique_ptr<raqm_t, Release> layout(raqm_create());
    const std::vector<uint32_t> points(text.begin(), text.end());
    if (points.empty() || !raqm_set_text(layout.get(), points.data(), points.size())) return nullptr;
    raqm_set_freetype_load_flags(layout.get(), kLoadFlags);
    FT_Face face = nullptr;
    for (size_t i = 0; i < text.size(); ++i) {
      // A script's letters stay in one font, with their marks and joiners.
      if (face == nullptr || text[i] < 0x80 || FT_Get_Char_Index(face, text[i]) == 0) face = face_with(text[i]);
      if (face == nullptr) face = face_with(U'?');  // Gives that font's empty box.
      FT_Set_Pixel_Sizes(face, 0, pixels);
      raqm_set_freetype_face_range(layout.get(), face, i, 1);
    }
    return raqm_layout(layout.get()) ? std::move(layout) : nullptr;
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

int Typesetter::width(std::string_view utf8, int pixels) {
  return width_of(glyphs_of(fonts_->lay_out(decode_utf8(utf8), pixels).get()));
}

Image Typesetter::render(std::string_view utf8, int pixels) {
  const auto layout = fonts_->lay_out(decode_utf8(utf8), pixels);
  const std::span glyphs = glyphs_of(layout.get());
  Image line(PixelFormat::grey, width_of(glyphs) + 1, height(pixels));
  const int baseline = pixels * 21 / 20;
  for (int pen = 0; const raqm_glyph_t& glyph : glyphs) {
    if (FT_Load_Glyph(glyph.ftface, glyph.index, kLoadFlags | FT_LOAD_RENDER) == 0)
      stamp(*glyph.ftface->glyph, pen + whole_pixels(glyph.x_offset), baseline - whole_pixels(glyph.y_offset), line);
    pen += whole_pixels(glyph.x_advance);
  }
  return line;
}

}  // namespace l1face
