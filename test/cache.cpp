// The programs on disk.
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <future>
#include <sstream>

#include "support/rig.hpp"
#include "support/scrap.hpp"

namespace clops::test {
namespace {

namespace fs = std::filesystem;
using Ints = std::vector<s32>;

/// What a new context does to run one kernel rightly.
Counters run_with(const fs::path& cache) {
  const Context context = fresh_context({.cache = cache});
  const auto x = context.upload<s32>(Ints{1, 2, 3}, {3});
  x.assign(x * 10);
  REQUIRE(x.download() == Ints{10, 20, 30});
  const Counters counters = context.counters();
  REQUIRE(counters.compiles + counters.loads == 1);
  return counters;
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files(fs::directory_iterator(folder), {});
  std::sort(files.begin(), files.end());
  return files;
}

detail::Folder folder_at(const fs::path& path, s64 limit = s64{1} << 28) { return {path, limit}; }

TEST_CASE("a second context compiles nothing", "[cache][sanitize]") {
  const Scrap home;
  const fs::path cache = home.path / "a folder" / "clops";
  CHECK(run_with(cache).compiles == 1);
  CHECK(run_with(cache).loads == 1);
  CHECK(run_with("").compiles == 1);
  REQUIRE(files_in(cache).size() == 1);
  CHECK(fs::status(cache).permissions() == fs::perms::owner_all);
  CHECK(fs::status(files_in(cache)[0]).permissions() ==
        (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("a bad entry costs one compile, and is replaced", "[cache]") {
  const Scrap cache;
  run_with(cache.path);
  const fs::path file = files_in(cache.path)[0];
  const std::string good = folder_at(cache.path).read(file.filename().string());
  const auto replace = [&](const std::string& content) {
    std::ofstream(file, std::ios::binary) << content;
  };
  const auto mended = [&] {
    return run_with(cache.path).compiles == 1 && run_with(cache.path).loads == 1;
  };
  replace(good.substr(0, good.size() - 100));
  CHECK(mended());

  // A binary that is whole, but that the driver no longer takes.
  std::istringstream lines(good.substr(good.find('\n')));
  std::size_t length = 0;
  lines >> length;
  const detail::CacheEntry entry{lines.str().substr(std::size_t(lines.tellg()) + 1, length)};
  REQUIRE(entry.name() == file.filename());
  CHECK_THAT(entry.key,
             CLOPS_CONTAINS(shared_context().device_name()) &&
                 CLOPS_CONTAINS(device_of(shared_context()).getInfo<CL_DRIVER_VERSION>()));
  replace(entry.packed("the binary of another driver"));
  CHECK(mended());

  fs::permissions(file, fs::perms::others_write, fs::perm_options::add);
  CHECK(mended());
}

TEST_CASE("an entry notices any change", "[cache][sanitize]") {
  const detail::CacheEntry entry{"a driver\na source"};
  const std::string binary("a\0binary\n", 9);
  const std::string file = entry.packed(binary);
  CHECK(entry.unpacked(file) == binary);
  CHECK(entry.unpacked(file + "x").empty());
  CHECK(detail::CacheEntry{"a driver\nb source"}.unpacked(file).empty());
  for (std::size_t i = 0; i < file.size(); ++i) {
    std::string changed = file;
    changed[i] ^= 1;
    CHECK(entry.unpacked(changed).empty());
    CHECK(entry.unpacked(file.substr(0, i)).empty());
  }
}

TEST_CASE("a cache that cannot be written costs only time", "[cache][sanitize]") {
  const Scrap file("not a folder");
  CHECK(run_with(file.path).compiles == 1);
  CHECK(run_with("/proc/self").compiles == 1);  // read-only, even for root

  const Scrap cache;
  const detail::Folder folder = folder_at(cache.path);
  REQUIRE(folder.write("entry", "old"));
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full_disk{10, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &full_disk);
  const bool written = folder.write("entry", "more than there is room for");
  setrlimit(RLIMIT_FSIZE, &usual);
  CHECK_FALSE(written);
  CHECK(folder.read("entry") == "old");
  CHECK(files_in(cache.path).size() == 1);
}

TEST_CASE("a cache drops what is unused for longest, and only its own files", "[cache][sanitize]") {
  const Scrap cache;
  const detail::Folder folder = folder_at(cache.path, 250);
  const std::string content(100, 'x');
  const auto name = [](const char* stem) { return stem + std::string(detail::Folder::disposable); };
  const auto add = [&](const std::string& file, int hours_ago) {
    REQUIRE(folder.write(file, content));
    fs::last_write_time(cache.path / file,
                        fs::file_time_type::clock::now() - std::chrono::hours(hours_ago));
  };
  add("photo.jpg", 4);
  add(name("a"), 3);
  add(name("b"), 2);
  CHECK(folder.read(name("a")) == content);
  add(name("c"), 1);
  CHECK_FALSE(folder.write(name("d"), std::string(251, 'x')));
  CHECK(files_in(cache.path) ==
        std::vector{cache.path / name("a"), cache.path / name("c"), cache.path / "photo.jpg"});
}

TEST_CASE("the environment chooses the cache", "[cache][sanitize]") {
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads these.
  const std::string usual = environment("CLOPS_CACHE"), caches = environment("XDG_CACHE_HOME");
  const auto under = [](const char* setting, const char* xdg) {
    setenv("CLOPS_CACHE", setting, 1);
    setenv("XDG_CACHE_HOME", xdg, 1);
    return ContextOptions{}.cache;
  };
  CHECK(under("off", "/caches").empty());
  CHECK(under("/mine", "/caches") == "/mine");
  CHECK(under("", "/caches") == "/caches/clops");
  if (const std::string home = environment("HOME"); home.starts_with('/'))
    CHECK(under("", "relative") == home + "/.cache/clops");
  CHECK_THROWS_WITH(under("0", ""), CLOPS_CONTAINS("must be off or an absolute path"));
  under(usual.c_str(), caches.c_str());
  if (caches.empty()) unsetenv("XDG_CACHE_HOME");
  // NOLINTEND(concurrency-mt-unsafe)
}

bool has_draft(pid_t process) {
  const auto open = files_in("/proc/" + std::to_string(process) + "/fd");
  return std::any_of(open.begin(), open.end(), [](const fs::path& file) {
    return fs::read_symlink(file).filename().string().starts_with("draft");
  });
}

TEST_CASE("one of the processes", "[.]") {
  for (int round = 0; round < 5; ++round) run_with(environment("CLOPS_CACHE"));
}

TEST_CASE("processes share a cache, although some die as they write", "[cache]") {
  const Scrap cache;
  const std::string command = "CLOPS_CACHE='" + cache.path.string() + "' '" +
                              fs::read_symlink("/proc/self/exe").string() +
                              "' 'one of the processes' >/dev/null";
  std::vector<std::future<int>> workers(4);
  for (std::future<int>& worker : workers)
    worker = std::async(std::launch::async, std::system, command.c_str());
  run_with(cache.path);

  // Four more write the entry over and over, until each is caught with a draft.
  const detail::Folder folder = folder_at(cache.path);
  const std::string name = files_in(cache.path)[0].filename();
  const std::string content = folder.read(name);
  REQUIRE_FALSE(content.empty());
  std::vector<pid_t> writers(4);
  for (pid_t& writer : writers) {
    writer = fork();
    REQUIRE(writer >= 0);
    if (writer != 0) continue;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (;;) static_cast<void>(folder.write(name, content));
  }
  for (const pid_t writer : writers) {
    do {
      kill(writer, SIGCONT);
      usleep(1000);
      kill(writer, SIGSTOP);
      waitpid(writer, nullptr, WUNTRACED);
    } while (!has_draft(writer));
    kill(writer, SIGKILL);
    waitpid(writer, nullptr, 0);
  }
  for (std::future<int>& worker : workers) CHECK(worker.get() == 0);
  CHECK(files_in(cache.path).size() == 1 + writers.size());
  CHECK(run_with(cache.path).loads == 1);
}

}  // namespace
}  // namespace clops::test
