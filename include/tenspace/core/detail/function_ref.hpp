#pragma once

namespace tenspace::detail {

/// A non-owning reference to a callable, as C++26's `std::function_ref`. It lets the host's loops
/// be compiled once for all kernels, and never allocates.
template <class... Arguments>
class FunctionRef {
 public:
  template <class F>
  FunctionRef(const F& function)  // NOLINT(google-explicit-constructor): stands for the callable
      : function_(&function), call_(call<F>) {}

  void operator()(Arguments... arguments) const { call_(function_, arguments...); }

 private:
  template <class F>
  static void call(const void* function, Arguments... arguments) {
    (*static_cast<const F*>(function))(arguments...);
  }

  const void* function_;
  void (*call_)(const void*, Arguments...);
};

}  // namespace tenspace::detail
