#pragma once

// What the programs' command lines share.

#include <filesystem>
#include <iostream>

#include <CLI/CLI.hpp>
#include <fnmatch.h>

#include "job.hpp"

namespace programs {

/// Where a program runs.
struct Placement {
  void add_options(CLI::App& app) {
    app.add_option("--backend", backend, "serial, openmp or cuda");
    app.add_flag("--no-mpi", is_alone, "Under an MPI launcher, let each rank do its own job");
  }

  std::string backend{tenspace::Backend<Kokkos::DefaultExecutionSpace>::name()};
  bool is_alone = false;
};

/// An option's name, and its path or "".
using NamedPath = std::pair<std::string, std::string>;

/// Whether `file` is or would be part of `input`: that file, or a folder's or a pattern's series.
inline bool is_part_of(const std::string& file, const std::string& input) {
  namespace fs = std::filesystem;
  const fs::path own = fs::weakly_canonical(fs::absolute(file));
  const fs::path other = fs::weakly_canonical(fs::absolute(input));
  if (fs::is_directory(other))
    return own.parent_path() / "" == other / "" &&
           fnmatch("*.[tT][iI][fF]*", own.filename().c_str(), 0) == 0;
  return own == other || (own.parent_path() == other.parent_path() &&
                          other.filename().string().find('*') != std::string::npos &&
                          fnmatch(other.filename().c_str(), own.filename().c_str(), 0) == 0);
}

/// Throws if an output would replace or join an input or another output.
inline void require_apart(const std::vector<NamedPath>& outputs,
                          std::vector<NamedPath> others = {}) {
  for (const NamedPath& output : outputs) {
    for (const auto& [name, path] : others) {
      if (!path.empty() && !output.second.empty() && is_part_of(output.second, path))
        throw tenspace::ValueError(output.first + " must be another file than " + name +
                                   ", and outside its series");
    }
    others.push_back(output);
  }
}

/// Parses the options that `declare` adds, which set `placement` too, and runs `work` on all ranks.
/// Returns the exit status.
inline int run_program(int argc, char** argv, const char* name, const char* purpose,
                       const Placement& placement, const std::function<void(CLI::App&)>& declare,
                       const std::function<void(const Job&)>& work) {
  const auto complain = [&](const std::exception& error) {
    std::cerr << name << ": " << error.what() << '\n';
  };
  try {
    CLI::App app(purpose, name);
    app.option_defaults()->always_capture_default();
    declare(app);
    CLI11_PARSE(app, argc, argv);

    const tenspace::Runtime runtime;  // chooses the GPU, which a CUDA-aware MPI wants done first
    const Job job(placement.is_alone);
    try {
      std::string text = "the arguments";
      for (const char* const argument : std::span(argv + 1, argv + argc)) (text += ' ') += argument;
      job.require_same(text);
      job.together([&] { work(job); });
      return 0;
    } catch (const std::exception& error) {
      job.together([&] {  // so that no rank ends the job before rank 0 has printed
        if (job.is_first()) complain(error);
      });
    }
  } catch (const std::exception& error) {
    complain(error);
  }
  return 1;
}

}  // namespace programs
