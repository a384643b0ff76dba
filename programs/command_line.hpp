#pragma once

// What the programs' command lines share.

#include <filesystem>
#include <iostream>

#include <CLI/CLI.hpp>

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

/// Throws if an output would replace an input or another output.
inline void require_apart(const std::vector<NamedPath>& outputs,
                          std::vector<NamedPath> others = {}) {
  const auto resolved = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  for (const NamedPath& output : outputs) {
    for (const auto& [name, path] : others) {
      if (!path.empty() && !output.second.empty() && resolved(path) == resolved(output.second))
        throw tenspace::ValueError(output.first + " must be another file than " + name);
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
