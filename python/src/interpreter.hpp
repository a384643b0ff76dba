#pragma once

// How C++ and the interpreter take turns: the global interpreter lock (GIL), signals, Python's
// functions, and the end of the process.

#include <chrono>
#include <exception>
#include <functional>
#include <memory>

#include <nanobind/nanobind.h>

#include "core/supervisor.hpp"

namespace tenspace::python {

namespace nb = nanobind;

/// Holds the GIL while it lives, also inside a Call.
class WithGil {
 public:
  WithGil();
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil();

 private:
  bool was_released_;
};

/// One call from Python. It releases the GIL while it lives, and takes it now and then to run the
/// handlers of signals, which is how Ctrl-C reaches a solver.
class Call final : public detail::Supervisor {
 public:
  explicit Call(const char* name);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() override;

  /// The innermost one of this thread.
  static Call& current();

  /// Its name, for messages.
  static const char* name();

  /// Returns `work()`. If that was interrupted, it throws the cause instead.
  template <class Work>
  auto run(const Work& work) {
    try {
      if constexpr (std::is_void_v<decltype(work())>) {
        work();
        if (!interruption_) return;
      } else {
        auto result = work();
        if (!interruption_) return result;
      }
    } catch (...) {
      if (!interruption_) throw;
    }
    std::rethrow_exception(interruption_);
  }

  bool is_interrupted() const { return interruption_ != nullptr; }
  void interrupt(const std::exception_ptr& cause) { interruption_ = cause; }

  bool wants_stop(const std::optional<Position>& position) override;

  /// For a solver on a GPU, where the host would else queue minutes of work ahead.
  void keep_pace_with(std::function<void()> wait_for_device) {
    wait_for_device_ = std::move(wait_for_device);
    last_wait_ = Clock::now();
  }

  std::function<void(const Position&)> show_progress;

 private:
  using Clock = std::chrono::steady_clock;

  void keep_pace(Index iteration);

  const char* name_;
  std::exception_ptr interruption_;
  std::function<void()> wait_for_device_;
  Clock::time_point last_look_{};
  Clock::time_point last_wait_{};
  Index waited_at_ = 0;
  Index next_wait_ = 1;
};

/// A Python callable that C++ may copy and drop without the GIL.
class Function {
 public:
  Function() = default;
  explicit Function(nb::handle callable);

  /// Needs the GIL. If the first Ctrl-C lands here while a state is at stake, the Call is
  /// told of it, and the function is called again.
  template <class... Arguments>
  nb::object operator()(const Arguments&... arguments) const {
    try {
      return once(arguments...);
    } catch (const nb::python_error& error) {
      if (!defers(error)) throw;
    }
    return once(arguments...);
  }

  template <class... Arguments>
  nb::object once(const Arguments&... arguments) const {
    return called_with(nb::make_tuple<nb::rv_policy::copy>(arguments...));
  }

  /// Null once Python is exiting.
  PyObject* object() const { return *callable_; }

  bool operator==(const Function& other) const { return object() == other.object(); }

 private:
  static bool defers(const nb::python_error& error);
  nb::object called_with(const nb::tuple& arguments) const;

  std::shared_ptr<PyObject*> callable_;
};

/// A function of one of the package's Python modules, such as "_arrays". Needs the GIL.
Function from_module(const char* module, const char* name);

/// Starts Kokkos, and has it stop after the interpreter.
void start_runtime();

}  // namespace tenspace::python
