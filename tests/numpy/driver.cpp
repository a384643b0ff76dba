// tenspace-numpy-driver                    lists the backends, then the signatures
// tenspace-numpy-driver FOLDER BACKEND     runs FOLDER/cases.txt into FOLDER/BACKEND/

#include "driver.hpp"

#include <fstream>
#include <iostream>
#include <sstream>

#include <tenspace/core/runtime.hpp>

namespace versus {
namespace {

std::vector<Index> read_list(std::istream& line) {
  std::size_t count = 0;
  line >> count;
  std::vector<Index> numbers(count);
  for (Index& number : numbers) line >> number;
  return numbers;
}

void run_cases(const std::filesystem::path& folder, const std::string& backend) {
  std::filesystem::create_directory(folder / backend);
  std::ifstream lines(folder / "cases.txt");
  for (std::string text; std::getline(lines, text);) {
    std::istringstream line(text);
    std::string number;
    std::string signature;
    line >> number >> signature;
    Case test(line, folder, folder / backend / number);
    try {
      operations().at(backend).at(signature)(test);
    } catch (const ts::Error& error) {
      const bool is_index_error = dynamic_cast<const ts::IndexError*>(&error) != nullptr;
      test.give_text(std::string(is_index_error ? "IndexError: " : "Error: ") + error.what(),
                     ".error");
    }
  }
}

}  // namespace

Case::Case(std::istream& line, std::filesystem::path inputs, std::filesystem::path outputs)
    : inputs_(std::move(inputs)), outputs_(std::move(outputs)), numbers_(read_list(line)) {
  for (StoredView view; line >> view.file >> view.offset; views_.push_back(view)) {
    view.extents = read_list(line);
    std::ranges::copy(read_list(line), view.strides.begin());
  }
}

std::vector<Index> Case::list() {
  std::vector<Index> numbers(number());
  for (Index& entry : numbers) entry = number();
  return numbers;
}

ts::Axes Case::axes() {
  const std::vector<Index> numbers = list();
  return ts::Axes(std::vector<int>(numbers.begin(), numbers.end()));
}

void Case::give_text(const std::string& text, const char* extension) {
  std::ofstream(next_output(extension)) << text;
}

std::filesystem::path Case::next_output(const char* extension) {
  return outputs_.string() + '.' + std::to_string(results_++) + extension;
}

std::map<std::string, std::map<std::string, std::function<void(Case&)>>>& operations() {
  static std::map<std::string, std::map<std::string, std::function<void(Case&)>>> all;
  return all;
}

std::string code_of(ts::detail::EntryType type) {
  return "buifc"[static_cast<int>(type.kind)] + std::to_string(type.bytes);
}

}  // namespace versus

int main(int argc, char** argv) try {
  using namespace versus;
  for (const auto add_group :
       {add_analytic_functions, add_unary_functions, add_arithmetic, add_binary_functions,
        add_reductions, add_statistics, add_methods, add_layouts, add_indexing, add_order,
        add_algebra, add_derived_functions, add_derived_algebra}) {
    add_group();
  }
  if (argc == 3) {
    const ts::Runtime runtime;
    run_cases(argv[1], argv[2]);
    return 0;
  }
  for (const auto& backend : operations()) std::cout << backend.first << ' ';
  for (const auto& operation : operations().begin()->second) std::cout << '\n' << operation.first;
} catch (const std::exception& error) {
  std::cerr << "tenspace-numpy-driver: " << error.what() << '\n';
  return 1;
}
