// Statistics, pyramids, edges, corners and tracking. A list is an image with a row for each entry.
#include "../trial.hpp"

namespace bench {
namespace {

using namespace clops;

Trial mapping(const Context& context, const Job& job) {
  return Inputs<u8>(context, job).trial([=](const auto& in) {
    if (job.op == "equalize") return equalize(in[0]);
    if (job.op == "pyramid_down") return pyramid_down(in[0]);
    if (job.op == "pyramid_up") return pyramid_up(in[0]);
    return canny(in[0], static_cast<f32>(job.values[0]), static_cast<f32>(job.values[1]));
  });
}

Trial integrating(const Context& context, const Job& job) {
  return Inputs<u8>(context, job).trial<u32>([](const auto& in) {
    return integral<u32, Wrap>(in[0]);
  });
}

Trial counting(const Context& context, const Job& job) {
  return Inputs<u8>(context, job).trial<s32>([](const auto& in) {
    return reshape<NHWC>(histogram(in[0]), {1, 1, 256, 1});
  });
}

/// The rows are x, y and the value of the least pixel, and of the greatest.
Trial searching(const Context& context, const Job& job) {
  return Inputs<u8>(context, job)
      .writing<s32>({1, 2, 3, 1}, [](const auto& in, const auto& out, auto call) {
        const auto field = [&](s64 first, const Shape& shape) {
          View view = View::dense(shape);
          view.offset = first;
          return out.template with_view<Plain>(view);
        };
        const auto least = find_min(in[0]), greatest = find_max(in[0]);
        return call(std::initializer_list<Assignment>{{field(0, {1, 1, 2}), least.place},
                                                      {field(2, {1, 1}), least.value},
                                                      {field(3, {1, 1, 2}), greatest.place},
                                                      {field(5, {1, 1}), greatest.value}});
      });
}

Trial describing(const Context& context, const Job& job) {
  return Inputs<u8>(context, job)
      .writing<f32>({1, 1, 2, 1}, [](const auto& in, const auto& out, auto call) {
        return call(
            std::initializer_list<Assignment>{{out.slice(2, 0, 1), clops::mean(in[0])},
                                              {out.slice(2, 1, 2), clops::deviation(in[0])}});
      });
}

Trial detecting(const Context& context, const Job& job) {
  const s64 capacity = job.side();
  return Inputs<u8>(context, job)
      .writing<f32>({1, capacity, 3, 1}, [=](const auto& in, const auto& out, auto call) {
        return call(out.template reshape<Plain>({1, capacity, 3}),
                    harris_corners(in[0], capacity).points);
      });
}

Trial tracking(const Context& context, const Job& job) {
  const s64 count = job.side();
  const auto points = context.upload<f32>(scattered_points(job.size, count), {1, count, 2});
  return Inputs<u8>(context, job, 2)
      .writing<f32>({1, count, 3, 1}, [=](const auto& in, const auto& out, auto call) {
        return call(out.template reshape<Plain>({1, count, 3}), track_points(in[0], in[1], points));
      });
}

}  // namespace

std::vector<Case> vision_cases() {
  std::vector<Case> cases;
  for (const auto& [label, frame] : {std::pair{"1080p", hd}, {"8K", k8}}) {
    const auto add = [&, suffix = label, size = frame](const std::string& name, const char* op,
                                                       auto make, std::vector<double> values = {},
                                                       const char* picture = "blocks") {
      const Job job{.op = op, .size = size, .values = std::move(values), .picture = picture};
      cases.push_back({"vision " + name + " " + suffix, job, make});
      return &cases.back().job;
    };
    add("histogram", "histogram", counting);
    add("histogram constant", "histogram", counting, {}, "constant");
    add("equalize", "equalize", mapping);
    add("integral", "integral", integrating);
    add("extremes", "extremes", searching);
    add("mean and deviation", "deviation", describing);
    add("pyramid down", "pyramid_down", mapping)->to = detail::halved(frame);
    add("pyramid up to", "pyramid_up", mapping)->size = detail::halved(frame);
    add("Canny", "canny", mapping, {50, 150});
    add("Canny spiral", "canny", mapping, {30, 300}, "spiral");
    add("Harris 1000", "harris", detecting, {1000});
    add("track 1000", "track", tracking, {1000});
  }
  return cases;
}

}  // namespace bench
