// Writes a listing as OpenCL C.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "../core/options.hpp"
#include "listing.hpp"

namespace clops::detail {

class SourceWriter {
 public:
  CLOPS_COLD static std::string write(const Listing& listing) {
    SourceWriter writer(listing);
    for (int id = 0; id <= listing.last(); ++id) writer.write_instance(id);
    return text({"typedef struct __attribute__((aligned(8))) {\n", writer.fields_,
                 "} Arguments;\n\ntypedef struct {\n  Arguments a;\n", writer.members_,
                 "  local uchar *shared;\n} Env;\n\n#define KERNEL_PARAMETERS const Arguments a",
                 writer.parameters_, "\n#define KERNEL_ARGUMENTS a", writer.passed_, "\n",
                 writer.body_});
  }

 private:
  using Role = Instance::Role;

  explicit SourceWriter(const Listing& listing) : listing_(listing) {}

  [[nodiscard]] const Instance& at(int id) const {
    return listing_.instances[static_cast<std::size_t>(id)];
  }

  [[nodiscard]] CLOPS_COLD std::string name_of(int id) const {
    return text({at(id).stage != nullptr ? at(id).stage->kernel.name : "expression", id});
  }

  CLOPS_COLD void put(std::initializer_list<Piece> pieces) { append(body_, pieces); }

  /// Defines a macro until the end of the instance.
  CLOPS_COLD void define(std::string_view macro, std::initializer_list<Piece> value) {
    put({"#define ", macro, " "});
    put(value);
    put({"\n"});
    forget(macro);
  }

  CLOPS_COLD void forget(std::string_view macro) {
    append(undefines_, {"#undef ", macro.substr(0, macro.find_first_of("( \n")), "\n"});
  }

  CLOPS_COLD void write_instance(int id) {
    const Instance& instance = at(id);
    const Stage* stage = instance.stage;
    const std::string name = name_of(id);
    put({"\n// ==== ", name, " ====\n"});
    if (stage != nullptr && !stage->options.empty()) {
      put({"// options\n"});
      for (std::string_view rest = stage->options; !rest.empty();) {
        const Option option = take_option(rest);
        define(option.name, {option.value});
      }
    }
    put({"// settings\n"});
    const auto end = id < listing_.last() ? static_cast<std::size_t>(at(id + 1).first_setting)
                                          : listing_.settings.size();
    for (auto i = static_cast<std::size_t>(instance.first_setting); i < end; ++i) {
      write_setting(name, listing_.settings[i]);
    }
    if (id == 0) {
      // The frame's macros are for every stage, so they stay defined.
      write_file(registry.at("lanes"));
      write_file(registry.at("bytes"));
      write_file(stage->kernel);
    } else {
      define("LANES", {instance.lanes});
      define("SELF(name)", {"JOIN(", name, "_, name)"});
      stage != nullptr ? write_file(stage->kernel) : write_join(id);
      put({undefines_});
    }
    undefines_.clear();
  }

  CLOPS_COLD void write_setting(const std::string& owner, const Setting& setting) {
    using enum Setting::Kind;
    const s64 value = setting.value;
    switch (setting.kind) {
      case Int:
      case Long:
      case Float: {
        const char* type = setting.kind == Int ? "int" : setting.kind == Long ? "long" : "float";
        append(fields_, {"  ", type, " ", owner, "_", setting.name, ";\n"});
        return define(setting.name, {"env->a.", owner, "_", setting.name});
      }
      case Constant:
      case LongConstant:
        return define(setting.name, {value < 0 ? "(" : "", value,
                                     setting.kind == Constant ? "" : "L", value < 0 ? ")" : ""});
      case Link:
        return define(text({setting.name, "(name)"}),
                      {"JOIN(", name_of(static_cast<int>(value)), "_, name)"});
      case Input:
      case Output: {
        const char* type = setting.kind == Input ? "global const uchar *" : "global uchar *";
        append(members_, {"  ", type, "b", value, ";\n"});
        append(parameters_, {", ", type, setting.kind == Input ? "restrict b" : "b", value});
        append(passed_, {", b", value});
        return define(setting.name, {"env->b", value});
      }
      case Shared: return define(setting.name, {"(env->shared + ", value, ")"});
    }
  }

  /// A file's text. Its own macros end with its instance, so it can appear again.
  CLOPS_COLD void write_file(const Kernel& kernel) {
    put({"#line ", Kernel::first_line, " \"", kernel.path, "\"\n", kernel.text});
    constexpr std::string_view directive = "\n#define ";
    std::string_view rest = kernel.text;
    for (std::size_t found = 0; (found = rest.find(directive)) != std::string_view::npos;) {
      rest.remove_prefix(found + directive.size());
      forget(rest);
    }
  }

  CLOPS_COLD void write_join(int id) {
    const std::string out = text({"V(", facts(at(id).type).opencl, ")"});
    put({"#line 1 \"", name_of(id), "\"\n"});
    if (at(id).role == Role::Input) {
      put({"INLINE void SELF(run)(ENV, At at, ", out, " out[CHANNELS]) {\n"});
      write_values(id, "_run(env, at, ");
      put({"INLINE void SELF(gather)(ENV, At at, V(int) dx, V(int) dy, ", out,
           " out[CHANNELS]) {\n"});
      return write_values(id, "_gather(env, at, dx, dy, ");
    }
    std::string states;
    std::string shares;
    std::string opens;
    for (int member = 0; member < id; ++member) {
      const Role role = at(member).role;
      if (role != Role::Spatial && role != Role::Sharing) continue;
      const std::string name = name_of(member);
      append(states, {" ", name, "_State ", name, ";"});
      append(opens, {" ", name, "_open(env, at, &state->", name, ");"});
      if (role == Role::Sharing) append(shares, {" ", name, "_share(env, tile);"});
    }
    put({"typedef ", out, " SELF(Value);\ntypedef struct {",
         states.empty() ? " char none;" : states,
         " } SELF(State);\nINLINE void SELF(share)(ENV, At tile) {", shares,
         " }\nINLINE void SELF(open)(ENV, At at, SELF(State) *state) {", opens,
         " }\nINLINE void SELF(next)(ENV, At at, SELF(State) *state, ", out,
         " out[CHANNELS]) {\n"});
    write_values(id, "_run(env, at, ");
  }

  /// The body of a function that computes each member of a join once.
  CLOPS_COLD void write_values(int join, std::string_view load) {
    for (int id = 0; id < join; ++id) {
      const Instance& member = at(id);
      if (member.joined_by != join) continue;
      const std::string name = name_of(id);
      std::string inputs;
      for (const int input : member.inputs) {
        if (input != Instance::none) {
          append(inputs, {", ", name_of(input), member.role == Role::Pointwise ? "[k]" : ""});
        }
      }
      put({"  V(", facts(member.type).opencl, ") ", name, "[CHANNELS];\n  "});
      if (member.role == Role::Load) {
        put({name, load, name, ");\n"});
      } else if (member.role == Role::Pointwise) {
        put({"EACH(k, CHANNELS) ", name, "[k] = ", name, "_apply(env", inputs, ");\n"});
      } else {
        put({name, "_next(env, at, &state->", name, inputs, ", ", name, ");\n"});
      }
    }
    put({"  EACH(k, CHANNELS) out[k] = ", name_of(at(join).inputs[0]), "[k];\n}\n"});
  }

  const Listing& listing_;
  std::string fields_, members_, parameters_, passed_, body_, undefines_;
};

}  // namespace clops::detail
