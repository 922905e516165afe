#include "host/commands/demo.h"

#include "tools/cli/commands.h"

namespace wac::cli {
namespace {

struct DemoArguments {
  std::string folder = "wac-demo";
};

void show_demo(Common& common, const DemoArguments& arguments) {
  const Runtime runtime(common.runtime, common.monitor);
  const std::vector<DemoClass> results = run_demo(runtime.context(), arguments.folder);
  Json json{{"synthetic", true}};
  std::string text =
      "\nSynthetic moths that the model has only read about, and their pictures that it "
      "recognised:\n\n";
  double accuracy = 0;
  for (const auto& [name, description, pictures, recognised] : results) {
    json["classes"][name] = {{"pictures", pictures}, {"recognised", recognised}};
    text += fmt::format("{:>4}/{}  {}\n         \"{}\"\n", recognised, pictures, name, description);
    accuracy += static_cast<double>(recognised) / pictures / results.size();
  }
  json["accuracy"] = accuracy;
  if (common.json) return print_json(json);
  fmt::print("{}\nTop-1 among the unseen classes: {:.0f}% (chance is {:.1f}%). See {}/index.html\n",
             text, 100 * accuracy, 100.0 / results.size(), printable(arguments.folder));
}

}  // namespace

void add_demo(CLI::App& app, Common& common) {
  auto [command, arguments] =
      add_command(app, "demo", "Make a synthetic field guide and recognise its unseen classes",
                  common, show_demo);
  command.add_option("folder", arguments.folder, "Where to put it; the default is wac-demo")
      ->type_name("DIR");
}

}  // namespace wac::cli
