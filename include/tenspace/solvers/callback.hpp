#pragma once

#include <functional>
#include <utility>

#include <tenspace/solvers/report.hpp>
#include <tenspace/space/detail/erased_space.hpp>

namespace tenspace {

/// A callback interval that means "whenever it costs nothing": between two of the solver's kernel
/// launches, each of which may take several iterations.
inline constexpr Index when_convenient = 0;

/// A solver callback together with its interval in iterations; see `every`.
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

/// Makes a solver call `callback` only after every `interval` iterations, and after its last. The
/// iterations in between can then share passes over memory (temporal blocking). Any callback with a
/// member `interval()` is treated this way.
template <class Callback>
Every<Callback> every(Index interval, Callback callback) {
  return {interval, std::move(callback)};
}

namespace detail {

struct NoCallback {};

struct ErasedCallback {
  /// Returns whether to continue. Empty if there is no callback.
  std::function<bool(const ErasedElement&, const Progress&)> call = {};
  Index interval = 1;
  bool may_stop = false;
};

/// A callback that sets its own interval, like `Every` and `ProgressBar`.
template <class Callback>
concept HasCallbackInterval = requires(Callback& callback) { callback.interval(); };

/// Holds a reference to `callback`, which must outlive the result.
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
    if constexpr (HasCallbackInterval<Callback>) erased.interval = callback.interval();
  }
  return erased;
}

}  // namespace detail
}  // namespace tenspace
