// clops-mpi: makes thumbnails of a folder of images, which MPI ranks share, on a device each.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <clops/ops/resize.hpp>
#include <filesystem>
#include <functional>
#include <iostream>
#include <optional>
#include <random>
#include <sstream>
#include <vector>

#include "../common/download.hpp"
#include "../common/files.hpp"
#include "../common/image_files.hpp"
#include "../common/options.hpp"
#include "../common/upload.hpp"
#include "ranks.hpp"

namespace example {
namespace {

namespace fs = std::filesystem;
using namespace clops;

constexpr const char* program = "clops-mpi";

struct Command {
  fs::path input, output;
  s64 side = 256;
  std::string device;
};

/// Nothing, if it asks for help, which only the `speaker` prints.
std::optional<Command> parse_command_line(int argc, char** argv, bool speaker) {
  Command command;
  CLI::App app("Makes thumbnails of a folder of images, which MPI ranks share.", program);
  app.add_option("IN", command.input, "A folder of PNG, JPEG and .npy files")->required();
  app.add_option("OUT", command.output, "A folder for thumbnails of the same names")->required();
  app.add_option("--side", command.side, "The most pixels on a side. Default: 256")
      ->check(CLI::Range(1, 65535));
  app.add_option("--device", command.device, "Default: the GPUs if there are any")
      ->type_name("cpu|gpu|NAME");
  app.footer("Example: mpiexec -n 4 clops-mpi photos thumbnails --side 128");
  if (!parse(app, argc, argv, speaker)) return std::nullopt;
  if (std::error_code absent; fs::equivalent(command.input, command.output, absent)) {
    throw UsageError("OUT is the same folder as IN, whose images would be replaced");
  }
  return command;
}

/// The names of the folder's images, in an order on which the ranks agree.
std::vector<fs::path> images_in(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (format_of(entry) && !entry.is_directory()) names.push_back(entry.path().filename());
  }
  if (error) throw std::system_error(error, folder.string() + ": cannot list it");
  if (names.empty()) throw std::runtime_error(folder.string() + ": no PNG, JPEG or .npy files");
  std::sort(names.begin(), names.end());
  return names;
}

/// The devices that match. A CPU does not join GPUs, since they would wait for its share.
std::vector<cl::Device> peers(const std::string& wanted) {
  std::vector<cl::Device> found = devices(wanted);
  const auto is_gpu = [](const cl::Device& device) {
    return (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0;
  };
  if (is_gpu(found.at(0))) std::erase_if(found, std::not_fn(is_gpu));
  return found;
}

template <class T>
Image shrink(const Context& context, const Image& image, s64 side) {
  const auto pixels = upright<T>(context, image);
  const auto [width, height] = pixels.size();
  const s64 longest = std::max({width, height, side});
  const auto scaled = [&](s64 n) { return std::max<s64>((n * side + longest / 2) / longest, 1); };
  const Size size{scaled(width), scaled(height)};

  const Tensor<T, NHWC> out(context, image_shape<NHWC>(size, image.channels));
  out.assign(resize<Bilinear, Antialias>(pixels, size));
  return image_of(out, image.channel_axis);
}

Image thumbnail(const Context& context, const Image& image, s64 side) {
  switch (image.type) {
    case Type::U8: return shrink<u8>(context, image, side);
    case Type::U16: return shrink<u16>(context, image, side);
    case Type::S16: return shrink<s16>(context, image, side);
    default: return shrink<f32>(context, image, side);
  }
}

/// A hidden folder in OUT, where the results wait until every rank has succeeded.
class Drafts {
 public:
  explicit Drafts(fs::path folder) : folder_(std::move(folder)) {
    std::error_code error;
    made_output_ = fs::create_directory(output(), error);
    if (!error) fs::create_directory(folder_, error);
    if (error) throw std::system_error(error, output().string() + ": cannot write in it");
  }
  Drafts(const Drafts&) = delete;
  Drafts& operator=(const Drafts&) = delete;
  ~Drafts() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
    if (made_output_) fs::remove(output(), ignored);  // which stays unless it is empty
  }

  void publish(const std::vector<fs::path>& names) const {
    for (const fs::path& name : names) {
      const fs::path target = output() / name;
      if (fs::is_directory(target)) throw std::runtime_error(target.string() + ": it is a folder");
    }
    for (const fs::path& name : names) fs::rename(folder_ / name, output() / name);
  }

 private:
  [[nodiscard]] fs::path output() const { return folder_.parent_path(); }

  fs::path folder_;
  bool made_output_ = false;
};

/// Writes this rank's share of the thumbnails to `folder`, and returns a line that says so.
std::string do_share(const Ranks& ranks, const Command& command, const std::vector<fs::path>& names,
                     const fs::path& folder) {
  const std::vector<cl::Device> choices = peers(command.device);
  const std::size_t choice = ranks.local_rank() % choices.size();
  const Context context(choices[choice]);

  int done = 0;
  for (std::size_t i = ranks.rank(); i < names.size(); i += ranks.count(), ++done) {
    const fs::path path = command.input / names[i];
    const Image image = load(path);
    save(folder / names[i], *format_of(path),
         concerning(path, [&] { return thumbnail(context, image, command.side); }));
  }
  std::ostringstream line;
  line << "rank " << ranks.rank() << ": " << done << " of " << names.size() << " images, on device "
       << choice + 1 << " of " << choices.size() << ", " << context.device_name() << '\n';
  return line.str();
}

void run(const Ranks& ranks, int argc, char** argv) {
  const bool leader = ranks.rank() == 0;
  std::optional<Command> command;
  ranks.together([&] { command = parse_command_line(argc, argv, leader); });
  if (!command) return;

  const unsigned job = ranks.broadcast(std::random_device{}());
  const fs::path folder = command->output / (".clops-" + std::to_string(job));
  std::vector<fs::path> names;
  std::optional<Drafts> drafts;
  ranks.together([&] {
    names = images_in(command->input);
    if (leader) drafts.emplace(folder);
  });

  std::string report;
  ranks.together([&] { report = do_share(ranks, *command, names, folder); });
  ranks.together([&] {
    if (leader) drafts->publish(names);
  });
  std::cout << report << std::flush;
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) try {
  example::run(example::Ranks(example::program), argc, argv);
  return 0;
} catch (const example::Ranks::Failure& failure) {
  return failure.status;
}
