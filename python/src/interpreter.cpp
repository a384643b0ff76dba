#include "interpreter.hpp"

#include <atomic>
#include <iostream>
#include <set>
#include <thread>
#include <utility>

#include <pthread.h>
#include <unistd.h>

#include <tenspace/core/detail/kokkos.hpp>
#include <tenspace/core/runtime.hpp>

#include "core/immortal.hpp"
#include "core/message.hpp"

namespace tenspace::python {
namespace {

thread_local PyThreadState* released_state = nullptr;  // null while this thread holds the GIL
std::atomic<int> threads_at_work = 0;

Runtime* runtime = nullptr;

/// The callables that C++ holds. The GIL guards it.
std::set<PyObject**>& held_callables() { return detail::immortal<std::set<PyObject**>>(); }

/// A Python that is exiting ends a daemon thread by unwinding it, which would abort in C++ frames.
template <class Enter>
auto or_sleep_for_ever(const Enter& enter) {
  try {
    return enter();
  } catch (...) {
    while (true) pause();
  }
}

void release_gil() {
  ++threads_at_work;
  released_state = PyEval_SaveThread();
}

void take_gil() {
  --threads_at_work;
  or_sleep_for_ever([] { PyEval_RestoreThread(std::exchange(released_state, nullptr)); });
}

/// The garbage collector sees only some of these references. The others would keep a script's
/// globals from being finalized, and its files from being flushed.
void release_callables() {
  while (!held_callables().empty()) {
    PyObject** const callable = held_callables().extract(held_callables().begin()).value();
    Py_CLEAR(*callable);
  }
}

/// Other threads work until they next ask for the GIL, and then hold none of the library's locks.
void wait_for_other_threads() {
  while (threads_at_work > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void stop_runtime() {
  wait_for_other_threads();
  delete runtime;
  if (Kokkos::is_initialized()) std::cerr.rdbuf(nullptr);  // in a forked child, it would complain
}

}  // namespace

WithGil::WithGil() : was_released_(released_state != nullptr) {
  if (was_released_) take_gil();
}

WithGil::~WithGil() {
  if (was_released_) release_gil();
}

Call::Call(const char* name) : name_(name) { release_gil(); }

Call::~Call() { take_gil(); }

Call& Call::current() { return static_cast<Call&>(*Supervisor::current()); }

const char* Call::name() { return Supervisor::current() != nullptr ? current().name_ : "tenspace"; }

bool Call::wants_stop(const std::optional<Position>& position) {
  if (interruption_) return true;
  if (position && wait_for_device_ && position->iteration >= next_wait_)
    keep_pace(position->iteration);

  const Clock::time_point now = Clock::now();
  if (last_look_ == Clock::time_point()) last_look_ = now;
  if (now - last_look_ < period) return false;
  last_look_ = now;
  try {
    if (position && show_progress) show_progress(*position);
    const WithGil gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  } catch (const nb::python_error&) {
    interrupt(std::current_exception());
  }
  return interruption_ != nullptr;
}

void Call::keep_pace(Index iteration) {
  wait_for_device_();
  const Clock::time_point now = Clock::now();
  const auto done = static_cast<double>(iteration - std::exchange(waited_at_, iteration));
  const double in_a_period = done * (period / (now - std::exchange(last_wait_, now)));
  next_wait_ = iteration + std::max<Index>(static_cast<Index>(in_a_period), 1);
}

Function::Function(nb::handle callable)
    : callable_(new PyObject*(callable.inc_ref().ptr()), [](PyObject** held) {
        const WithGil gil;
        if (held_callables().erase(held) > 0) Py_DECREF(*held);
        delete held;
      }) {
  held_callables().insert(callable_.get());
}

bool Function::defers(const nb::python_error& error) {
  if (!error.matches(PyExc_KeyboardInterrupt) || detail::Supervisor::current() == nullptr)
    return false;
  Call& call = Call::current();
  if (!call.is_state_at_stake || call.is_interrupted()) return false;
  call.interrupt(std::current_exception());
  return true;
}

nb::object Function::called_with(const nb::tuple& arguments) const {
  if (*callable_ == nullptr)
    throw Error(detail::message(Call::name(), ": Python is exiting, and its functions are gone"));
  PyObject* const result =
      or_sleep_for_ever([&] { return PyObject_CallObject(*callable_, arguments.ptr()); });
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

Function from_module(const char* module, const char* name) {
  return Function(nb::module_::import_((std::string("tenspace.") + module).c_str()).attr(name));
}

void start_runtime() {
  if (runtime != nullptr) return;
  runtime = new Runtime();
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(release_callables));
  Py_AtExit(stop_runtime);
  pthread_atfork(
      [] {
        if (PyGILState_Check() != 0) wait_for_other_threads();
      },
      nullptr, nullptr);
}

}  // namespace tenspace::python
