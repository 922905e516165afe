#include "host/commands/inspect.h"

#include "tools/cli/commands.h"

namespace wac::cli {
namespace {

struct InspectArguments {
  std::vector<std::string> paths;
};

std::string brief(const Json& value) {
  if (value.is_string()) return printable(value.get<std::string>());
  if (value.is_number_float()) return fmt::format("{:g}", value.get<double>());
  if (value.empty()) return "none";
  if (!value.is_array()) return json_text(value);
  constexpr std::size_t kShown = 6;
  std::string text;
  for (std::size_t i = 0; i < std::min(kShown, value.size()); ++i)
    text += (i == 0 ? "" : ", ") + brief(value[i]);
  return value.size() > kShown ? fmt::format("{}, ... ({} in all)", text, value.size()) : text;
}

void print_outline(const Json& facts, int indent) {
  for (const auto& [name, value] : facts.items()) {
    const bool is_nested = value.is_object() && !value.empty();
    fmt::print("{:{}}{}:{}\n", "", indent, printable(name), is_nested ? "" : " " + brief(value));
    if (is_nested) print_outline(value, indent + 2);
  }
}

void run_inspect(Common& common, const InspectArguments& arguments) {
  common.runtime.device = "cpu";
  const Runtime runtime(common.runtime, common.monitor);
  const Json report = inspect(runtime.context(), arguments.paths);
  common.json ? print_json(report) : print_outline(report, 0);
}

}  // namespace

void add_inspect(CLI::App& app, Common& common) {
  auto [command, arguments] =
      add_command(app, "inspect", "Tell what a model or an input holds, and what is wrong with it",
                  common, run_inspect);
  command.add_option("paths", arguments.paths, "Several also show the classes that they share")
      ->type_name("PATH")
      ->required();
}

}  // namespace wac::cli
