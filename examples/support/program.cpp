#include "support/program.hpp"

#include <CLI/CLI.hpp>

namespace examples {
namespace {

void require_in_range(const Option& option) {
  if (const auto* real = std::get_if<double*>(&option.value);
      real != nullptr && !std::isfinite(**real)) {
    throw ts::ValueError(std::string(option.name) + " must be finite");
  }
  if (const auto* count = std::get_if<ts::Index*>(&option.value); count != nullptr && **count < 0) {
    throw ts::ValueError(std::string(option.name) + " must not be negative");
  }
}

}  // namespace

Results::Results(std::filesystem::path folder) : folder_(std::move(folder)) {
  std::filesystem::create_directories(folder_);
}

std::filesystem::path Results::path(const std::string& name) const {
  std::cout << "writing " << (folder_ / name).string() << '\n';
  return folder_ / name;
}

int run(int argc, char** argv, const std::vector<Option>& options,
        const std::function<void(const Results&)>& work) {
  const std::string name = std::filesystem::path(argv[0]).filename().string();
  try {
    std::string folder = name + "-results";
    CLI::App app("An example of tenspace. Without input files it makes up its own data.", name);
    app.option_defaults()->always_capture_default();
    for (const Option& option : options) {
      const auto add = [&]<class T>(T* value) {
        if constexpr (std::same_as<T, bool>) {
          app.add_flag(option.name, *value, option.help);
        } else {
          app.add_option(option.name, *value, option.help);
        }
      };
      std::visit(add, option.value);
    }
    app.add_option("--output", folder, "The folder for the results");
    CLI11_PARSE(app, argc, argv);
    for (const Option& option : options) require_in_range(option);
    const ts::Runtime runtime;
    work(Results(folder));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << name << ": " << error.what() << '\n';
    return 1;
  }
}

void require(bool condition, const char* complaint) {
  if (!condition) throw ts::ValueError(complaint);
}

}  // namespace examples
