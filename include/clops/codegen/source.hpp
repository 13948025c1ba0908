// Writes a listing as OpenCL C.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

#include "../core/options.hpp"
#include "body.hpp"
#include "listing.hpp"

namespace clops::detail {

class SourceWriter {
 public:
  CLOPS_COLD static std::string write(const Listing& listing) {
    SourceWriter writer(listing);
    for (int id = 0; id <= listing.last(); ++id) writer.write_body(id);
    for (int id = 0; id <= listing.last(); ++id) writer.write_instance(id);
    return text(
        whole, {writer.fields_, writer.members_, writer.parameters_, writer.passed_, writer.body_});
  }

 private:
  using Role = Instance::Role;

  static constexpr const char* whole = R"(typedef struct __attribute__((aligned(8))) {
%} Arguments;

typedef struct {
  Arguments a;
%  local uchar *shared;
} Env;

#define KERNEL_PARAMETERS const Arguments a%
#define KERNEL_ARGUMENTS a%
%)";

  /// An instance's name in the source, as in "window4".
  struct Name {
    const Stage* stage;
    int id;

    [[nodiscard]] std::string str() const {
      return text("%%", {stage != nullptr ? stage->kernel.name : "expression", id});
    }
  };

  explicit SourceWriter(const Listing& listing) : listing_(listing) {}

  [[nodiscard]] const Instance& at(int id) const {
    return listing_.instances[static_cast<std::size_t>(id)];
  }
  [[nodiscard]] Name name_of(int id) const { return {at(id).stage, id}; }

  void put(const char* format, Pieces pieces = {}) { append(body_, format, pieces); }

  /// Ends, with the instance, each macro that the body defines from `start` on, so that the next
  /// can define it again.
  CLOPS_COLD void undefine(std::size_t start) {
    constexpr std::string_view directive = "\n#define ";
    const std::string written = body_.substr(start);
    std::string_view rest = written;
    for (std::size_t found = 0; (found = rest.find(directive)) != std::string_view::npos;) {
      rest.remove_prefix(found + directive.size());
      put("#undef %\n", {rest.substr(0, rest.find_first_of("( \n"))});
    }
  }

  /// A user's function comes before every macro of the library, so that none can disturb it.
  CLOPS_COLD void write_body(int id) {
    const Instance& instance = at(id);
    if (instance.stage == nullptr || instance.stage->body.text.empty()) return;
    const auto [body, per_vector] = instance.stage->body;
    const std::string length = per_vector ? text("%", {instance.lanes}) : "";
    const std::size_t start = body_.size();
    put("\nstatic inline __attribute__((always_inline)) %% %_body(",
        {facts(instance.type).opencl, length, name_of(id)});
    for (std::size_t k = 0; k < Node::max_inputs && instance.inputs[k] != Instance::none; ++k) {
      put(k == 0 ? "%% %" : ", %% %", {facts(at(instance.inputs[k]).type).opencl, length,
                                       std::string_view("abc").substr(k, 1)});
    }
    put(") {\n#line 1 \"%\"\n%\n}\n",
        {instance.stage->name, per_vector ? with_lanes(body, instance.lanes) : std::string(body)});
    undefine(start);
  }

  CLOPS_COLD void write_instance(int id) {
    const Instance& instance = at(id);
    const Stage* stage = instance.stage;
    const std::size_t start = body_.size();
    put("\n// ==== % ====\n", {name_of(id)});
    if (stage != nullptr && !stage->options.empty()) {
      put("// options\n");
      for (std::string_view rest = stage->options; !rest.empty();) {
        const Option option = take_option(rest);
        put("#define % %\n", {option.name, option.value});
      }
    }
    put("// settings\n");
    const Setting* first = listing_.settings.begin();
    const Setting* end =
        id < listing_.last() ? first + at(id + 1).first_setting : listing_.settings.end();
    for (first += instance.first_setting; first != end; ++first) write_setting(name_of(id), *first);

    if (id == 0) {
      // The frame's macros are for every stage, so they stay defined.
      static constexpr Kernel common[] = {registry.at("lanes"), registry.at("primitives"),
                                          registry.at("operands"), registry.at("frame")};
      for (const Kernel& kernel : common) write_file(kernel);
      return;
    }
    put("#define LANES %\n#define CHANNELS %\n#define SELF(name) JOIN(%_, name)\n",
        {instance.lanes, instance.channels, name_of(id)});
    stage != nullptr ? write_file(stage->kernel) : write_join(id);
    undefine(start);
  }

  CLOPS_COLD void write_setting(const Name& owner, const Setting& setting) {
    using enum Setting::Kind;
    const auto [macro, kind, value] = setting;
    put(kind == Link ? "#define %(name) " : "#define % ", {macro});
    switch (kind) {
      case Int:
      case Long:
      case Float:
        append(fields_, "  % %_%;\n",
               {kind == Int    ? "int"
                : kind == Long ? "long"
                               : "float",
                owner, macro});
        return put("env->a.%_%\n", {owner, macro});
      case Constant: return put(value < 0 ? "(%)\n" : "%\n", {value});
      case LongConstant: return put("(%L)\n", {value});
      case Link: return put("JOIN(%_, name)\n", {name_of(static_cast<int>(value))});
      case Shared: return put("(env->shared + %)\n", {value});
      case Input:
      case Output:
        append(members_, kind == Input ? "  global const uchar *b%;\n" : "  global uchar *b%;\n",
               {value});
        append(parameters_,
               kind == Input ? ", global const uchar *restrict b%" : ", global uchar *b%", {value});
        append(passed_, ", b%", {value});
        return put("env->b%\n", {value});
    }
  }

  CLOPS_COLD void write_file(const Kernel& kernel) {
    put("#line % \"%\"\n%", {Kernel::first_line, kernel.path, kernel.text});
  }

  CLOPS_COLD void write_join(int id) {
    put("#line 1 \"%\"\n", {name_of(id)});
    if (at(id).role == Role::Input) {
      const Piece type = facts(at(id).type).opencl;
      put("INLINE void SELF(run)(ENV, At at, V(%) out[CHANNELS]) {\n", {type});
      write_values(id, "run(env, at");
      put("INLINE void SELF(gather)(ENV, At at, V(int) dx, V(int) dy, V(%) out[CHANNELS]) {\n",
          {type});
      return write_values(id, "gather(env, at, dx, dy");
    }
    put("typedef struct {\n  char none;\n");
    for (int member = 0; member < id; ++member) {
      if (at(member).role == Role::Given) put("  V(%) given;\n", {facts(at(member).type).opencl});
    }
    write_each(id, {Role::Spatial, Role::Sharing}, "  %_State %;\n");
    put("} SELF(State);\nINLINE void SELF(share)(ENV, At tile) {\n");
    write_each(id, {Role::Sharing, Role::Tabulated}, "  %_share(env, tile);\n");
    put("}\nINLINE void SELF(open)(ENV, At at, SELF(State) *state) {\n");
    write_each(id, {Role::Spatial, Role::Sharing}, "  %_open(env, at, &state->%);\n");
    put("}\nINLINE void SELF(flush)(ENV, At tile) {\n");
    write_each(id, {Role::Store}, "  %_flush(env, tile);\n");
    put("}\nINLINE void SELF(next)(ENV, At at, SELF(State) *state) {\n");
    write_values(id, "run(env, at");
  }

  /// A line for each stage in one of the roles.
  CLOPS_COLD void write_each(int join, std::initializer_list<Role> roles, const char* line) {
    for (int id = 0; id < join; ++id) {
      if (std::find(roles.begin(), roles.end(), at(id).role) != roles.end())
        put(line, {name_of(id), name_of(id)});
    }
  }

  /// Channel k of an instance's value, which is broadcast if it has only one.
  [[nodiscard]] CLOPS_COLD std::string channel_of(int id) const {
    return text(at(id).channels > 1 ? "%[k]" : "%[0]", {name_of(id)});
  }

  /// The rest of a function that computes each member of a join once.
  CLOPS_COLD void write_values(int join, const char* load) {
    for (int id = 0; id < join; ++id) {
      const Instance& member = at(id);
      if (member.joined_by != join) continue;
      const Name name = name_of(id);
      put("  V(%) %[%];\n", {facts(member.type).opencl, name, member.channels});
      if (member.role == Role::Store) {
        put("  EACH(k, %) %[k] = %;\n  %_put(env, at, %);\n",
            {member.channels, name, channel_of(member.inputs[0]), name, name});
        continue;
      }
      if (member.role == Role::Given) {
        put("  %[0] = state->given;\n", {name});
        continue;
      }
      const bool pointwise = member.role == Role::Pointwise || member.role == Role::Tabulated;
      switch (member.role) {
        case Role::Load: put("  %_%", {name, load}); break;
        case Role::Pointwise:
        case Role::Tabulated:
          put("  EACH(k, %) %[k] = %_apply(env", {member.channels, name, name});
          break;
        case Role::Pixelwise: put("  %_apply(env", {name}); break;
        default: put("  %_next(env, at, &state->%", {name, name});
      }
      for (const int input : member.inputs) {
        if (input != Instance::none)
          put(", %", {pointwise ? channel_of(input) : name_of(input).str()});
      }
      put(pointwise ? ");\n" : ", %);\n", {name});
    }
    if (at(join).role == Role::Input)
      put("  EACH(k, CHANNELS) out[k] = %;\n", {channel_of(at(join).inputs[0])});
    put("}\n");
  }

  const Listing& listing_;
  std::string fields_, members_, parameters_, passed_, body_;
};

}  // namespace clops::detail
