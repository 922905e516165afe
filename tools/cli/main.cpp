#include <csignal>

#include "host/core/error.h"
#include "host/core/memory_cap.h"
#include "host/images/memory_plan.h"
#include "host/io/text_file.h"
#include "tools/cli/commands.h"
#include "tools/cli/process.h"

namespace wac::cli {
namespace {

void add_common_options(CLI::App& command, Common& common) {
  const char* group = "Any command";
  RuntimeOptions& runtime = common.runtime;
  command.add_option("--device", runtime.device, "auto, cpu, cuda or cuda:N")
      ->type_name("NAME")
      ->group(group);
  command
      .add_option("--threads", runtime.threads,
                  "The default is one per core, or OMP_NUM_THREADS if less")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""))
      ->group(group);
  command
      .add_option_function<std::string>(
          "--memory",
          [&runtime](const std::string& text) {
            cap_process_memory(runtime.memory.emplace(parse_memory(text)));
          },
          "The most to use, such as 4G; the default is what is free")
      ->type_name("SIZE")
      ->group(group);
  command.add_option("--seed", runtime.seed, "For folds, samples and landmarks")
      ->type_name("N")
      ->group(group);
  command
      .add_option_function<std::string>("--encoding", set_text_encoding,
                                        "Of text files, such as windows-1252; the default is UTF-8")
      ->type_name("NAME")
      ->group(group);
  command
      .add_flag("--full-precision", runtime.has_full_precision,
                "Run encoders with their float32 weights, not a faster variant")
      ->group(group);
  command.add_flag("--json", common.json, "Print results as JSON")->group(group);
  command.add_flag("-q,--quiet", common.monitor.is_quiet, "Print no progress or notes")
      ->group(group);
}

int run_command_line(int count, char** arguments) {
  Common common;
  common.words.assign(arguments + 1, arguments + count);
  CLI::App app("Writes visual classifiers for classes that have a description and no photos.",
               "wac");
  app.set_version_flag("--version", "wac " WAC_VERSION);
  app.failure_message([](const CLI::App* command, const CLI::Error& error) {
    return printable_lines(CLI::FailureMessage::simple(command, error));
  });
  add_common_options(app, common);
  for (const auto add : {add_train, add_write, add_add, add_remove, add_classify, add_evaluate,
                         add_export, add_get_encoder, add_embed, add_explain, add_inspect,
                         add_methods, add_devices, add_selftest, add_demo}) {
    add(app, common);
  }
  for (CLI::App* command : app.get_subcommands({})) add_common_options(*command, common);
  app.require_subcommand(0, 1);
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (app.get_subcommands().empty()) {
    print_message(app.help());
    return 2;
  }
  if (std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write the results");
  return 0;
}

int report(const char* message, int status) {
  print_message("wac: " + printable(message) + "\n");
  return status;
}

}  // namespace
}  // namespace wac::cli

int main(int count, char** arguments) {
  wac::cli::guard_process();
  try {
    return wac::cli::run_command_line(count, arguments);
  } catch (const wac::InputError& error) {
    return wac::cli::report(error.what(), 2);
  } catch (const std::system_error& error) {
    // A reader such as `head` has had enough, which needs no message.
    return error.code() == std::errc::broken_pipe ? 128 + SIGPIPE
                                                  : wac::cli::report(error.what(), 1);
  } catch (const std::bad_alloc&) {
    const wac::Index needed = wac::refused_process_bytes();
    if (needed == 0) return wac::cli::report("out of memory", 1);
    return wac::cli::report(fmt::format("this needs more memory than --memory allows: {} so far",
                                        wac::describe_bytes(needed))
                                .c_str(),
                            2);
  } catch (const std::exception& error) {
    return wac::cli::report(error.what(), 1);
  }
}
