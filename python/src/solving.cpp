#include "solving.hpp"

namespace tenspace::python {

template <>
struct Words<StopReason> {
  static constexpr auto names = nb::detail::const_name(
      "'converged', 'iteration_limit', 'callback', 'stalled', 'breakdown', 'diverged', "
      "'not_finite', "
      "'singular', 'not_self_adjoint', 'indefinite_preconditioner'");
  static constexpr std::array values{
      StopReason::converged,        StopReason::iteration_limit,
      StopReason::callback,         StopReason::stalled,
      StopReason::breakdown,        StopReason::diverged,
      StopReason::not_finite,       StopReason::singular,
      StopReason::not_self_adjoint, StopReason::indefinite_preconditioner};
};

namespace {

/// An exception stops the solver as False does, so that its state is kept, and is raised then.
detail::ErasedCallback callback_of(const Function& callback, Index interval) {
  detail::require_within(Call::name(), "callback_every", static_cast<double>(interval), 1,
                         HUGE_VAL);
  const auto call = [callback](const ErasedElement& x, const Progress& progress) {
    const WithGil gil;
    try {
      const nb::object result = callback.once(lent(x), progress);
      return result.is_none() || static_cast<bool>(nb::bool_(result));
    } catch (const nb::python_error&) {
      Call::current().interrupt(std::current_exception());
      return false;
    }
  };
  return {call, interval, true};
}

SolverReport with_progress_bar(Index total, const std::function<SolverReport()>& solve) {
  const auto [update, close] = [total] {
    const WithGil gil;
    const nb::object bar = from_module("_progress", "Bar")(Call::name(), total);
    return std::pair(Function(bar.attr("show")), Function(bar.attr("close")));
  }();
  Call& call = Call::current();
  call.show_progress = [show = update](const Call::Position& position) {
    const WithGil gil;
    show(position.iteration, position.residual);
  };
  try {
    SolverReport report = solve();
    call.show_progress({report.iterations, report.residual});
    const WithGil gil;
    close();
    return report;
  } catch (...) {
    const WithGil gil;
    close();
    throw;
  }
}

void bind_reports(nb::module_& m) {
  nb::class_<Progress>(m, "Progress", "What a solver's callback gets with the iterate.")
      .def_ro("iteration", &Progress::iteration, "Counted from 1.")
      .def_ro("max_iterations", &Progress::max_iterations, "The limit of this call.")
      .def_ro("residual", &Progress::residual, "At the latest check.")
      .def("__repr__", [](const Progress& p) {
        return message("<Progress: iteration ", p.iteration, " of ", p.max_iterations,
                       ", residual ", p.residual, '>');
      });
  nb::class_<SolverCheck>(m, "SolverCheck", "The result of one check for convergence.")
      .def_ro("iteration", &SolverCheck::iteration, "Counted over all calls of a resumed run.")
      .def_ro("residual", &SolverCheck::residual, "What the tolerance is compared with.")
      .def_ro("objective", &SolverCheck::objective, "The objective, if it is known.")
      .def_ro("gap", &SolverCheck::gap, "The duality gap, if it is finite.")
      .def("__repr__", [](const SolverCheck& c) {
        return message("<SolverCheck: iteration ", c.iteration, ", residual ", c.residual, '>');
      });
  nb::class_<SolverReport>(
      m, "SolverReport",
      "The result of a solver. Failure to converge is reported here, and raises nothing.")
      .def_ro("iterations", &SolverReport::iterations, "Of this call.")
      .def_prop_ro(
          "stop_reason", [](const SolverReport& r) { return word_for(r.stop_reason); },
          "'converged', 'iteration_limit', 'callback', or the name of a failure.")
      .def_prop_ro(
          "converged", [](const SolverReport& r) { return r.stop_reason == StopReason::converged; },
          "Whether the residual reached the tolerance.")
      .def_ro("residual", &SolverReport::residual, "What the tolerance is compared with.")
      .def_ro("fused", &SolverReport::fused,
              "Whether all operators and proximals ran in fused kernels.")
      .def_ro("objective", &SolverReport::objective, "The objective at the result, if it is known.")
      .def_ro("gap", &SolverReport::gap,
              "The objective is at most this far above its minimum, if it is known.")
      .def_ro("history", &SolverReport::history, nb::rv_policy::copy, "The checks of this call.")
      .def("__repr__", [](const SolverReport& r) {
        return message("<SolverReport: ", r.stop_reason, " after ", r.iterations,
                       " iterations, residual ", r.residual,
                       r.objective ? message(", objective ", *r.objective) : "", '>');
      });
}

void bind_state(nb::module_& m) {
  nb::class_<State> state(
      m, "SolverState",
      "Pass it as a solver's `state`: an empty one is filled, and a filled one is continued.");
  const auto iterations = [](State& s) {
    return s.use([](SolverState& own) { return own.iterations(); });
  };
  state.def(nb::init<>(), "An empty state.")
      .def_prop_ro(
          "is_empty",
          [](State& s) { return s.use([](SolverState& own) { return own.is_empty(); }); },
          "Whether the next call would start afresh.")
      .def_prop_ro("iterations", iterations, "Of all calls since the last start.")
      .def("__repr__",
           [=](State& s) { return message("<SolverState after ", iterations(s), " iterations>"); });
  def(
      state, "reset", [](State& s) { s.use([](SolverState& own) { own.reset(); }); },
      "Frees its arrays. The next call starts afresh.");
  def(
      state, "dual",
      [](State& s, const Space& range, Index term) {
        return s.use([&](SolverState& own) {
          return dispatch(range, [&](const auto& V) { return own.dual(V, term); });
        });
      },
      "range"_a, "term"_a = 0,
      "A copy of the dual variable of a term, in the range of its operator.");
  def(
      state, "start_from",
      [](State& s, const std::vector<Element>& duals) {
        s.use([&](SolverState& own) { start_from_duals(own, {duals.begin(), duals.end()}); });
      },
      "duals"_a,
      "Warm-starts the next call from copies of these dual variables, one for each term.");
  def(
      state, "save",
      [](State& s, const Path& path) { s.use([&](SolverState& own) { own.save(path); }); },
      "path"_a, "Writes a checkpoint, which replaces an existing file only once it is complete.");
  def(
      state, "load",
      [](State& s, const InputPath& path, const Operand& unknown) {
        const Element x = unknown.in(unknown.own_space(), Use::output);
        s.use([&](SolverState& own) {
          dispatch(x, [&](const auto& typed) { own.load(path, typed); });
        });
      },
      "path"_a, "x"_a, "Reads a checkpoint of any device, and sets x as the solver had left it.");
}

}  // namespace

ErasedElement Run::unknown_in(const Space& space) const {
  if (space.device() == Device::cuda)
    Call::current().keep_pace_with([] { synchronize(Device::cuda); });
  return x.in(space, Use::output);
}

SolverReport observed(Run run, State* state, const Observer& callback, Index interval,
                      bool shows_progress, const std::function<SolverReport(const Run&)>& solve) {
  if (callback) run.callback = callback_of(*callback, interval);
  const auto with_state = [&] {
    if (state == nullptr) return solve(run);
    return state->use([&](SolverState& own) {
      run.state = &own;
      return solve(run);
    });
  };
  return shows_progress ? with_progress_bar(run.max_iterations, with_state) : with_state();
}

void bind_solving(nb::module_& m) {
  bind_reports(m);
  bind_state(m);
}

}  // namespace tenspace::python
