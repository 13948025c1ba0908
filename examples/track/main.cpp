// Finds corners in one frame, follows them into the next, and draws the result. See docs/vision.md.
#include <clops/ops/harris.hpp>
#include <clops/ops/track.hpp>
#include <iomanip>

#include "../common/colour.hpp"
#include "../common/download.hpp"
#include "../common/formats.hpp"
#include "../common/image_files.hpp"
#include "../common/options.hpp"
#include "../common/upload.hpp"
#include "drawing.hpp"

namespace example {
namespace {

using namespace clops;

using Picture = Tensor<u8, NHWC>;

struct Command {
  std::string before, after, output, table, device;
  s64 count = 500;
  Harris corners{.quality = 0.001F, .spacing = 5};
  Tracking tracking;
  bool time = false;
};

/// One plan does it all, and the host waits only for its results.
std::vector<Motion> follow(const Context& gpu, const Picture& first, const Picture& second,
                           const Command& command) {
  const auto before = convert_colour(first, PixelFormat::RGB, PixelFormat::Grey);
  const auto after = convert_colour(second, PixelFormat::RGB, PixelFormat::Grey);
  const Tensor<f32> from(gpu, {1, command.count, 3});
  const Tensor<f32> to(gpu, from.shape());
  const Points<f32> corners = harris_corners(before, command.count, command.corners);
  const Plan plan = prepare({{from, corners.points},
                             {to, track_points(before, after, corners.points, command.tracking)}});
  plan.run();
  const std::vector<f32> starts = from.download();
  const std::vector<f32> ends = to.download();

  if (command.time) {
    const Stopwatch watch;
    plan.run();
    gpu.finish();
    std::cout << "device:  " << gpu.device_name() << '\n'
              << "kernels: " << std::fixed << std::setprecision(3) << watch.milliseconds()
              << " ms\n";
  }
  std::vector<Motion> motions;
  for (std::size_t i = 0; i < starts.size() && starts[i + 2] > 0; i += 3)
    motions.push_back({starts[i], starts[i + 1], ends[i], ends[i + 1], ends[i + 2]});
  return motions;
}

/// Both frames as RGB bytes. Deeper ones seldom use all 16 bits, so their peak becomes 255.
std::pair<Picture, Picture> load_frames(const Context& gpu, const Command& command) {
  const Image before = load(command.before);
  const Image after = load(command.after);
  if (before.type != after.type || before.type > Type::U16) {
    throw std::runtime_error(std::string("the frames are ") + facts(before.type).name + " and " +
                             facts(after.type).name + ", but must both be u8 or both u16");
  }
  const auto both = [&]<class T>(T /*zero*/) {
    return std::pair(in_format(upright<T>(gpu, before), PixelFormat::RGB, command.before),
                     in_format(upright<T>(gpu, after), PixelFormat::RGB, command.after));
  };
  const auto stored = [&](const auto& a, const auto& b) {
    std::pair pictures(Picture(gpu, a.shape()), Picture(gpu, b.shape()));
    assign({{pictures.first, a}, {pictures.second, b}});
    return pictures;
  };
  if (before.type == Type::U8) {
    const auto [a, b] = both(u8{});
    return stored(a, b);
  }
  const auto [a, b] = both(u16{});
  const auto gain = 255.0F / max(max(reduce_max(a), reduce_max(b)), 1.0F);
  return stored(a * gain, b * gain);
}

File table_of(const std::string& path, std::span<const Motion> motions) {
  const std::string bytes(reinterpret_cast<const char*>(motions.data()), motions.size_bytes());
  return {path, encode_npy({Type::F32, {std::ssize(motions), 5}, bytes})};
}

void run(const Command& command) {
  const Format format = output_format(command.output);
  if (!command.table.empty() && format_of(command.table) != Format::Npy)
    throw UsageError(command.table + ": --table must end in .npy");
  if (command.table == command.output) throw UsageError("OUT and --table are one file");

  const Context gpu(command.device);
  const auto [before, after] = load_frames(gpu, command);
  const std::vector<Motion> motions = follow(gpu, before, after, command);
  Image picture = image_of(after);
  draw(picture, motions);

  std::vector<File> files{file_of(command.output, format, picture)};
  if (!command.table.empty()) files.push_back(table_of(command.table, motions));
  write_files(files);
  std::cout << "followed " << std::ranges::count(motions, 1.0F, &Motion::found) << " of "
            << motions.size() << " corners\n";
}

std::optional<Command> parse_command_line(int argc, const char* const* argv) {
  Command command;
  CLI::App app("Finds corners in BEFORE, follows them into AFTER, and draws their paths on it.",
               "track");
  app.option_defaults()->always_capture_default();
  app.add_option("BEFORE", command.before, "PNG, JPEG or .npy, of 8 or 16 bits")->required();
  app.add_option("AFTER", command.after, "The same size")->required();
  app.add_option("OUT", command.output, "Ends in .png, .jpg, .jpeg or .npy")->required();
  app.add_option("--table", command.table, "Also write rows of x0, y0, x1, y1, found")
      ->type_name("FILE.npy");
  app.add_option("--count", command.count, "The most corners")->check(CLI::Range(1, 1'000'000));
  app.add_option("--quality", command.corners.quality, "The least share of the highest score");
  app.add_option("--spacing", command.corners.spacing, "No stronger corner is so near");
  app.add_option("--window", command.tracking.window, "The side of the square that is matched");
  app.add_option("--levels", command.tracking.levels, "Each doubles the motion that is found");
  app.add_option("--device", command.device, "Default: a GPU if there is one")
      ->type_name("cpu|gpu|NAME");
  app.add_flag("--time", command.time, "Print the device, and the kernels' time");
  return parse(app, argc, argv) ? std::optional(command) : std::nullopt;
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  return example::status_of("track", [&] {
    if (const auto command = example::parse_command_line(argc, argv)) example::run(*command);
  });
}
