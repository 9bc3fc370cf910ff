#include "render/window/viewer.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <l1face/error.h>

#include <algorithm>
#include <utility>

#include "render/window/face_card.h"
#include "render/window/layout.h"
#include "render/window/panel.h"
#include "render/window/theme.h"
#include "render/window/window.h"

namespace l1face::render {
namespace {

constexpr int kPanelWidth = 320;
constexpr double kPollSeconds = 0.005;
constexpr double kRefreshSeconds = 0.25;  // For what changes without a new frame: figures and states.
constexpr double kNoticeSeconds = 4;

constexpr std::array<std::pair<const char*, const char*>, 8> kKeys{{{"Click a face", "Enrol it, or correct its name"},
                                                                    {"Space", "Pause or go on"},
                                                                    {"F or F11", "Full screen"},
                                                                    {"P", "Hide or show the panel"},
                                                                    {"T", "Show or hide the timings"},
                                                                    {"S or F12", "Save a screenshot"},
                                                                    {"H or F1", "This help"},
                                                                    {"Q", "Quit"}}};

void begin_region(const char* name, const Box& area, ImGuiWindowFlags flags) {
  ImGui::SetNextWindowPos(top_left(area));
  ImGui::SetNextWindowSize({area.width, area.height});
  ImGui::Begin(name, nullptr,
               flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoBringToFrontOnFocus);
}

void draw_help(const Canvas& canvas, const Box& area) {
  const float pitch = canvas.px(28);
  const float margin = canvas.px(20);
  const Box card = Box::around(area.centre(), canvas.px(390), kKeys.size() * pitch + 2 * margin);
  canvas.fill(card, theme::faded(theme::kPanel, 0.96F), canvas.px(12));
  Box line{card.x + margin, card.y + margin, card.width - 2 * margin, pitch};
  for (const auto& [key, meaning] : kKeys) {
    canvas.write({key, Style::strong, theme::kText}, line);
    canvas.write({meaning, Style::body, theme::kFaint}, line, 1);
    line.y += pitch;
  }
}

void draw_notice(const Canvas& canvas, const std::string& words, Point centre, float room) {
  const Text text = canvas.shortened({words, Style::body, theme::kText}, room - canvas.px(56));
  const Box pill = Box::around(centre, canvas.width(text) + canvas.px(36), canvas.px(36));
  canvas.fill(pill, theme::faded(theme::kRaised, 0.96F), pill.height / 2);
  canvas.write(text, pill, 0.5F);
}

/// The grid takes the shape of the first picture.
float aspect_of(const Scene& scene) {
  for (const Source& source : scene.sources) {
    if (source.frame) return static_cast<float>(source.frame->width()) / source.frame->height();
  }
  return 16.0F / 9;
}

}  // namespace

class Viewer::State {
 public:
  State(const ViewerOptions& options, Controls& controls)
      : hide_unknown_(options.hide_unknown),
        controls_(controls),
        renderer_(options.renderer),
        panel_(renderer_, controls, options.hide_unknown) {}

  void show(const Scene& scene) {
    const bool stale =
        glfwGetTime() > drawn_at_ + kRefreshSeconds || !std::ranges::equal(scene.sources, frames_, {}, &Source::frame);
    if (!window_.wait(stale ? 0 : kPollSeconds) && !stale) return;
    draw(scene);
    if (std::exchange(wants_screenshot_, false)) save_screenshot(scene);
    window_.present();
  }

  Image capture(const Scene& scene) {
    notice_.clear();
    do {
      draw(scene);
    } while (ImGui::GetFrameCount() < 3);  // The panel needs those frames to find its sizes.
    return window_.capture();
  }

  bool closed() const { return window_.closing(); }

 private:
  void draw(const Scene& scene) {
    tiles_.resize(scene.sources.size());
    frames_.clear();
    for (size_t i = 0; i < tiles_.size(); ++i) {
      tiles_[i].update(scene.sources[i], renderer_, hide_unknown_);
      frames_.push_back(scene.sources[i].frame);
    }
    const float scale = window_.scale();
    lettering_.next_frame(scale);
    theme::apply(scale);
    window_.begin_frame();
    const Canvas canvas(lettering_, scale);
    if (!card_.is_open()) {
      obey_keys(scene);
    } else if (window_.pressed(GLFW_KEY_ESCAPE)) {
      card_.close();
    }

    const ImVec2 size = ImGui::GetIO().DisplaySize;
    const float panel_width = with_panel_ ? std::min(canvas.px(kPanelWidth), size.x / 2) : 0;
    draw_stage(canvas, scene, {0, 0, size.x - panel_width, size.y});
    if (with_panel_) {
      begin_region("panel", {size.x - panel_width, 0, panel_width, size.y}, 0);
      if (const auto clicked = panel_.draw(canvas, scene, tiles_))
        card_.open(clicked->who, clicked->name, clicked->place);
      ImGui::End();
    }
    if (const auto done = card_.draw(canvas, controls_)) announce(*done);
    window_.end_frame();
    drawn_at_ = glfwGetTime();
  }

  void draw_stage(const Canvas& canvas, const Scene& scene, const Box& area) {
    begin_region("stage", area, ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoScrollbar);
    canvas.list().PushClipRect(top_left(area), bottom_right(area));
    const std::vector<Box> cells = grid(area, tiles_.size(), aspect_of(scene), canvas.px(4));
    for (size_t i = 0; i < tiles_.size(); ++i) {
      Tile::Look look{.with_label = tiles_.size() > 1};
      if (card_.face() != nullptr && card_.face()->source == i) look.chosen = card_.face()->track;
      tiles_[i].draw(canvas, scene.sources[i], cells[i], look);
      const Face* face = tiles_[i].face_at(scene.sources[i], {ImGui::GetMousePos().x, ImGui::GetMousePos().y});
      if (face == nullptr || !ImGui::IsWindowHovered()) continue;
      ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
      if (ImGui::IsMouseClicked(ImGuiMouseButton_Left))
        card_.open(FaceId{i, face->track}, face->name, tiles_[i].place_of(*face));
    }
    if (scene.paused) draw_notice(canvas, "Paused", {area.centre().x, canvas.px(36)}, area.width);
    if (!notice_.empty() && glfwGetTime() < notice_until_)
      draw_notice(canvas, notice_, {area.centre().x, area.bottom() - canvas.px(40)}, area.width);
    if (with_help_) draw_help(canvas, area);
    canvas.list().PopClipRect();
    ImGui::End();
  }

  /// By the letter that the keyboard's layout gives, or by a key that is the same in all layouts.
  bool pressed(char letter, std::optional<int> key = {}) const {
    const auto& typed = ImGui::GetIO().InputQueueCharacters;
    return typed.contains(letter) || typed.contains(std::toupper(letter)) || (key && window_.pressed(*key));
  }

  void obey_keys(const Scene& scene) {
    if (pressed(' ')) controls_.set_paused(!scene.paused);
    if (pressed('f', GLFW_KEY_F11)) window_.toggle_full_screen();
    if (pressed('p')) with_panel_ = !with_panel_;
    if (pressed('t')) panel_.toggle_timings();
    if (pressed('s', GLFW_KEY_F12)) wants_screenshot_ = true;
    if (pressed('h', GLFW_KEY_F1) || pressed('?')) with_help_ = !with_help_;
    if (pressed('q')) window_.close();
    if (window_.pressed(GLFW_KEY_ESCAPE) && !std::exchange(with_help_, false) && window_.full_screen())
      window_.toggle_full_screen();
  }

  void save_screenshot(const Scene& scene) {
    try {
      announce("Saved " + controls_.save_screenshot(capture(scene)));
    } catch (const Error& error) {
      announce(error.what());
    }
  }

  void announce(std::string words) {
    notice_ = std::move(words);
    notice_until_ = glfwGetTime() + kNoticeSeconds;
  }

  bool hide_unknown_;
  Controls& controls_;
  Window window_{"l1face", 1280 + kPanelWidth, 720};  // Before all that needs its context.
  Lettering lettering_;
  Renderer renderer_;
  std::vector<Tile> tiles_;
  Panel panel_;
  FaceCard card_;

  std::vector<std::shared_ptr<const Image>> frames_;  ///< As last drawn.
  double drawn_at_ = 0;
  bool with_panel_ = true;
  bool with_help_ = false;
  bool wants_screenshot_ = false;
  std::string notice_;
  double notice_until_ = 0;
};

Viewer::Viewer(const ViewerOptions& options, Controls& controls) : state_(std::make_unique<State>(options, controls)) {}
Viewer::~Viewer() = default;

void Viewer::show(const Scene& scene) { state_->show(scene); }
Image Viewer::capture(const Scene& scene) { return state_->capture(scene); }
bool Viewer::closed() const { return state_->closed(); }

}  // namespace l1face::render
