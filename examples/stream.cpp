// Streams 4K frames through the device: while one is filtered, the next goes up and the last comes
// down. See docs/interop.md.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <clops/clops.hpp>
#include <iostream>
#include <vector>

#include "common/options.hpp"

namespace {

using namespace clops;

constexpr Size frame_size{3840, 2160};
constexpr std::size_t depth = 4;  // frames in flight

/// All that one frame in flight needs.
struct Slot {
  Slot(const Context& gpu, s64 shrink)
      : frame(gpu, {1, frame_size.height, frame_size.width, 3}),
        result(gpu, {1, frame_size.height / shrink, frame_size.width / shrink, 3}),
        plan(prepare(result, gaussian<3>(resize<Bilinear>(frame, result.size())))),
        captured(pinned<u8>(gpu, frame.shape().count())),
        shown(pinned<u8>(gpu, result.shape().count())) {
    std::fill(captured.begin(), captured.end(), u8{128});
  }

  Tensor<u8, NHWC> frame, result;
  Plan plan;
  Mapped<u8> captured, shown;
  cl::Event downloaded;
};

/// Stands in for a camera: it writes the frame's number across its top rows.
void capture(const Slot& slot, std::size_t number) {
  std::fill_n(slot.captured.begin(), 16 * frame_size.width * 3, static_cast<u8>(number));
}

/// Stands in for a display.
void show(const Slot& slot, std::size_t number) {
  if (slot.shown[0] != static_cast<u8>(number) || slot.shown[slot.shown.size() - 1] != 128)
    throw std::runtime_error("frame " + std::to_string(number) + " came back wrong");
}

void stream(const Context& gpu, std::vector<Slot>& slots, std::size_t frames) {
  const CopyQueue up(gpu), down(gpu);
  for (std::size_t i = 0; i < frames + depth; ++i) {
    Slot& slot = slots[i % depth];
    wait_for(slot.downloaded);  // after which the whole slot is free
    if (i >= depth) show(slot, i - depth);
    if (i >= frames) continue;
    capture(slot, i);
    gpu.after({up.write(slot.frame, slot.captured, {})});
    slot.plan.run();
    slot.downloaded = down.read(slot.result, slot.shown, {gpu.event()});
  }
}

/// The limit: uploads, and nothing else.
void upload(const Context& gpu, std::vector<Slot>& slots, std::size_t frames) {
  const CopyQueue up(gpu);
  for (std::size_t i = 0; i < frames; ++i)
    static_cast<void>(up.write(slots[i % depth].frame, slots[i % depth].captured, {}));
}

void run(const Context& gpu, s64 shrink, std::size_t frames) {
  std::vector<Slot> slots;
  while (slots.size() < depth) slots.emplace_back(gpu, shrink);
  const auto gigabytes_a_second = [&](const auto& work) {
    work(gpu, slots, depth);  // warms up
    const example::Stopwatch watch;
    work(gpu, slots, frames);
    return static_cast<double>(frames * slots[0].captured.size()) / watch.milliseconds() / 1e6;
  };
  const double limit = gigabytes_a_second(upload);
  const double rate = gigabytes_a_second(stream);
  std::cout << "device: " << gpu.device_name() << '\n'
            << "GB/s, uploading alone: " << limit << '\n'
            << "GB/s of frames, streaming: " << rate << '\n'
            << "percent: " << 100 * rate / limit << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  return example::status_of("stream", [&] {
    std::string device;
    std::size_t frames = 200;
    s64 shrink = 2;
    CLI::App app("Times 4K frames that are uploaded, filtered and downloaded at once.", "stream");
    app.add_option("--device", device, "cpu, gpu, or a part of a device's name");
    app.add_option("--frames", frames, "How many. Default: 200")->check(CLI::Range(1, 1'000'000));
    app.add_option("--shrink", shrink, "The results are this many times narrower. Default: 2")
        ->check(CLI::Range(1, 8));
    if (example::parse(app, argc, argv)) run(Context(device), shrink, frames);
  });
}
