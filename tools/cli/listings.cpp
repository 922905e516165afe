// wac methods and wac devices: what there is to choose from.
#include <fmt/format.h>

#include "host/device/open_device.h"
#include "tools/cli/commands.h"

namespace wac::cli {
namespace {

void run_methods(Common& common, const NoArguments& /*arguments*/) {
  if (common.json) {
    Json json;
    for (const Method& m : all_methods()) {
      json["methods"][std::string(m.name)] = {
          {"summary", m.summary}, {"usual", m.usual.values()}, {"tunes", m.grid}};
    }
    for (Options usual; const Key& key : usual.keys()) {
      json["settings"][key.name] = {
          {"usual", key.get()}, {"choices", key.choices}, {"meaning", key.meaning}};
    }
    return print_json(json);
  }
  fmt::print("Methods, for --method\n");
  for (const Method& method : all_methods()) {
    fmt::print("  {:16} {}\n", method.name, method.summary);
    if (!method.usual.values().empty())
      fmt::print("  {:16}   sets {}\n", "", method.usual.describe());
    for (const auto& [key, values] : method.grid)
      fmt::print("  {:16}   tunes {} in {}\n", "", key, fmt::join(values, ", "));
  }
  fmt::print("\nSettings, for --set, with their usual values\n");
  for (Options usual; const Key& key : usual.keys()) {
    const std::string choices = key.choices.empty() ? "" : fmt::format(" ({})", key.choices);
    fmt::print("  {:28} {}{}\n", fmt::format("{}={}", key.name, key.get()), key.meaning, choices);
  }
}

void run_devices(Common& common, const NoArguments& /*arguments*/) {
  const ThreadLimit threads(common.runtime.threads);
  const auto [devices, why_no_cuda] = list_devices();
  if (common.json) {
    Json json{{"devices", Json::array()},
              {"why_no_cuda", why_no_cuda.empty() ? Json() : Json(why_no_cuda)}};
    for (const DeviceDescription& d : devices)
      json["devices"].push_back({{"id", d.id}, {"name", d.name}, {"free_bytes", d.free_bytes}});
    return print_json(json);
  }
  for (const DeviceDescription& d : devices)
    fmt::print("{:8} {}, {} free\n", d.id, d.name, describe_bytes(d.free_bytes));
  if (!why_no_cuda.empty()) fmt::print("{:8} unavailable: {}\n", "cuda", why_no_cuda);
}

}  // namespace

void add_methods(CLI::App& app, Common& common) {
  add_command(app, "methods", "List the methods and their settings", common, run_methods);
}

void add_devices(CLI::App& app, Common& common) {
  add_command(app, "devices", "List the devices that --device can name", common, run_devices);
}

}  // namespace wac::cli
