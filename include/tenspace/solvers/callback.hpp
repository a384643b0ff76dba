#pragma once

#include <functional>
#include <utility>

#include <tenspace/solvers/report.hpp>
#include <tenspace/space/detail/erased_space.hpp>

namespace tenspace {

/// The interval of a callback that is to run whenever that costs nothing: between two of the
/// solver's launches, each of which may take several iterations.
inline constexpr Index when_convenient = 0;

/// A solver's callback that says how often it wants to be called; see `every`.
template <class Callback>
class Every {
 public:
  Every(Index interval, Callback callback) : interval_(interval), callback_(std::move(callback)) {}

  /// The iterations from one call to the next.
  Index interval() const { return interval_; }

  /// Calls the callback.
  template <class Iterate>
  auto operator()(const Iterate& x, const Progress& progress) {
    return callback_(x, progress);
  }

 private:
  Index interval_;
  Callback callback_;
};

/// Has a solver call `callback` only after every `interval` iterations, and after its last. Those
/// in between can then share passes over memory. Any callback with a member `interval()` is treated
/// so.
template <class Callback>
Every<Callback> every(Index interval, Callback callback) {
  return {interval, std::move(callback)};
}

namespace detail {

struct NoCallback {};

struct ErasedCallback {
  /// Returns whether to go on. Empty if there is none.
  std::function<bool(const ErasedElement&, const Progress&)> call = {};
  Index interval = 1;
  bool may_stop = false;
};

/// Refers to `callback`.
template <class T, class Exec, class Callback>
ErasedCallback erased_callback([[maybe_unused]] Callback& callback) {
  ErasedCallback erased;
  if constexpr (!std::same_as<std::decay_t<Callback>, NoCallback>) {
    constexpr bool may_stop =
        !std::is_void_v<std::invoke_result_t<Callback&, const Element<T, Exec>&, const Progress&>>;
    erased.may_stop = may_stop;
    erased.call = [&callback](const ErasedElement& x, const Progress& progress) -> bool {
      const Element<T, Exec> iterate = typed<T, Exec>(x);
      if constexpr (may_stop) {
        return callback(iterate, progress);
      } else {
        callback(iterate, progress);
        return true;
      }
    };
    if constexpr (requires { callback.interval(); }) erased.interval = callback.interval();
  }
  return erased;
}

}  // namespace detail
}  // namespace tenspace
