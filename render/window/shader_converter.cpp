#include "render/window/shader_converter.h"

#include <epoxy/gl.h>
#include <l1face/error.h>

#include "render/window/samples.h"

namespace l1face::render {
namespace {

constexpr const char* kVertexShader = R"(#version 140
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }  // Covers the target.
)";

constexpr const char* kFragmentShader = R"(#version 140
uniform sampler2D planes[3];  // Each component's plane, a byte a texel.
uniform ivec4 components[3];  // Plane, offset, step, shift.
uniform vec4 to_rgb[3];
out vec4 colour;

float value(sampler2D plane, ivec4 at) {
  ivec2 place = ivec2(gl_FragCoord.xy) >> at.w;
  return texelFetch(plane, ivec2(place.x * at.z + at.y, place.y), 0).r;
}

void main() {
  vec4 values = vec4(value(planes[0], components[0]), value(planes[1], components[1]),
                     value(planes[2], components[2]), 1.0 / 255.0);
  colour = vec4(dot(to_rgb[0], values), dot(to_rgb[1], values), dot(to_rgb[2], values), 1);
}
)";

void attach(GLuint program, GLenum stage, const char* source) {
  const GLuint shader = glCreateShader(stage);
  glShaderSource(shader, 1, &source, nullptr);
  glCompileShader(shader);
  glAttachShader(program, shader);
  glDeleteShader(shader);  // It lives as long as the program.
}

class ShaderConverter final : public Converter {
 public:
  ShaderConverter(GLuint program, Texture& target) : program_(program), target_(target) {
    glGenVertexArrays(1, &no_vertices_);
    glGenFramebuffers(1, &framebuffer_);
    for (PlaneTexture& plane : planes_) glGenTextures(1, &plane.id);
  }

  ~ShaderConverter() override {
    for (PlaneTexture& plane : planes_) glDeleteTextures(1, &plane.id);
    glDeleteFramebuffers(1, &framebuffer_);
    glDeleteVertexArrays(1, &no_vertices_);
  }

  void convert(const ImageView& image) override {
    const Samples picture = samples_of(image);
    GLint units[3];
    for (int i = 0; i < 3; ++i) {
      glActiveTexture(GL_TEXTURE0 + i);
      if (picture.planes[i].rows > 0) upload(picture.planes[i], planes_[i]);
      units[i] = picture.components[i].plane;
    }
    glActiveTexture(GL_TEXTURE0);
    glUseProgram(program_);
    glUniform1iv(glGetUniformLocation(program_, "planes"), 3, units);
    glUniform4iv(glGetUniformLocation(program_, "components"), 3, &picture.components[0].plane);
    glUniform4fv(glGetUniformLocation(program_, "to_rgb"), 3, picture.to_rgb[0]);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, target_.id(), 0);
    glViewport(0, 0, target_.width(), target_.height());
    glBindVertexArray(no_vertices_);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
  }

 private:
  struct PlaneTexture {
    GLuint id = 0;
    int row_bytes = 0;
    int rows = 0;
  };

  static void upload(const SamplePlane& plane, PlaneTexture& texture) {
    glBindTexture(GL_TEXTURE_2D, texture.id);
    if (texture.row_bytes != plane.row_bytes || texture.rows != plane.rows) {
      glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, plane.row_bytes, plane.rows, 0, GL_RED, GL_UNSIGNED_BYTE, nullptr);
      glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
      glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
      texture = {texture.id, plane.row_bytes, plane.rows};
    }
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, static_cast<GLint>(plane.stride));
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, plane.row_bytes, plane.rows, GL_RED, GL_UNSIGNED_BYTE, plane.data);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
  }

  GLuint program_;
  Texture& target_;
  GLuint no_vertices_ = 0;
  GLuint framebuffer_ = 0;
  std::array<PlaneTexture, 3> planes_;
};

}  // namespace

ConversionShader::ConversionShader() : program_(glCreateProgram()) {
  attach(program_, GL_VERTEX_SHADER, kVertexShader);
  attach(program_, GL_FRAGMENT_SHADER, kFragmentShader);
  glLinkProgram(program_);
  GLint linked = GL_FALSE;
  glGetProgramiv(program_, GL_LINK_STATUS, &linked);
  if (linked == GL_TRUE) return;
  std::array<char, 256> log{};
  glGetProgramInfoLog(program_, log.size(), nullptr, log.data());
  glDeleteProgram(program_);
  throw Error(Errc::unsupported, std::string("the OpenGL driver refused the video shader: ") + log.data());
}

ConversionShader::~ConversionShader() { glDeleteProgram(program_); }

std::unique_ptr<Converter> ConversionShader::converter_for(Texture& target) const {
  return std::make_unique<ShaderConverter>(program_, target);
}

}  // namespace l1face::render
