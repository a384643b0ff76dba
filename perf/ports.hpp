#pragma once

// Programs as a NumPy user writes them, with slices and expressions. The first ten follow kernels
// of NPBench. compare/ports.py has the same for the peers, and peers/loops.cpp by hand.

#include <tenspace/array/array.hpp>
#include <tenspace/linalg/matmul.hpp>

namespace perf::ports {

namespace ts = tenspace;
using ts::keepdims, ts::newaxis, ts::slice, ts::whole;

inline constexpr ts::Slice in = slice(1, -1);
inline constexpr ts::Slice lo = slice({}, -2);
inline constexpr ts::Slice hi = slice(2, {});
inline constexpr ts::Slice head = slice({}, -1);
inline constexpr ts::Slice tail = slice(1, {});
inline constexpr int steps = 50;

template <class A>
A jacobi_2d(const A& a, const A& b) {
  const auto sweep = [](const A& u, const A& out) {
    out(in, in).assign(0.2 * (u(in, in) + u(in, lo) + u(in, hi) + u(hi, in) + u(lo, in)));
  };
  for (int step = 0; step < steps; ++step) sweep(a, b), sweep(b, a);
  return a;
}

template <class A>
A heat_3d(const A& a, const A& b) {
  const auto sweep = [](const A& u, const A& out) {
    out(in, in, in)
        .assign(0.125 * (u(hi, in, in) - 2.0 * u(in, in, in) + u(lo, in, in)) +
                0.125 * (u(in, hi, in) - 2.0 * u(in, in, in) + u(in, lo, in)) +
                0.125 * (u(in, in, hi) - 2.0 * u(in, in, in) + u(in, in, lo)) + u(in, in, in));
  };
  for (int step = 0; step < steps; ++step) sweep(a, b), sweep(b, a);
  return a;
}

/// Horizontal diffusion with a flux limiter. `stage` evaluates each sliced stage, or leaves it
/// lazy.
template <class A, class Stage>
A hdiff(const A& u, const A& factor, const A& out, const Stage& stage) {
  const ts::Slice core = slice(2, -2);
  const auto lap = stage(4.0 * u(in, in) - (u(hi, in) + u(lo, in) + u(in, hi) + u(in, lo)));
  const auto dx = lap(tail, in) - lap(head, in);
  const auto dy = lap(in, tail) - lap(in, head);
  const auto fx = stage(ts::where(dx * (u(slice(2, -1), core) - u(slice(1, -2), core)) > 0, 0, dx));
  const auto fy = stage(ts::where(dy * (u(core, slice(2, -1)) - u(core, slice(1, -2))) > 0, 0, dy));
  out.assign(u(core, core) - factor * (fx(tail) - fx(head) + fy(whole, tail) - fy(whole, head)));
  return out;
}

/// A lid-driven cavity from rest: the pressure by Jacobi sweeps, then an explicit momentum step.
template <class A>
A cavity_flow(const A& u, const A& v, const A& p) {
  const double h = 2.0 / static_cast<double>(u.shape()[0] - 1);
  const double dt = h * h;
  const double viscosity = 0.1;
  for (const A& field : {u, v, p}) field.assign(0);
  const A b = ts::zeros_like(p);
  for (int step = 0; step < steps; ++step) {
    const A un = u.copy();
    const A vn = v.copy();
    const auto along_x = [&](const A& w) { return (w(in, hi) - w(in, lo)) / (2 * h); };
    const auto along_y = [&](const A& w) { return (w(hi, in) - w(lo, in)) / (2 * h); };
    b(in, in).assign((along_x(u) + along_y(v)) / dt - ts::power(along_x(u), 2) -
                     2 * along_y(u) * along_x(v) - ts::power(along_y(v), 2));
    for (int sweep = 0; sweep < steps; ++sweep) {
      const A pn = p.copy();
      p(in, in).assign(0.25 * (pn(in, hi) + pn(in, lo) + pn(hi, in) + pn(lo, in)) -
                       h * h / 4 * b(in, in));
      p(whole, -1).assign(p(whole, -2));
      p(0).assign(p(1));
      p(whole, 0).assign(p(whole, 1));
      p(-1).assign(0);
    }
    const auto moved = [&](const A& w) {
      return w(in, in) - un(in, in) * (dt / h) * (w(in, in) - w(in, lo)) -
             vn(in, in) * (dt / h) * (w(in, in) - w(lo, in)) +
             viscosity * dt / (h * h) *
                 (w(in, hi) + w(in, lo) + w(hi, in) + w(lo, in) - 4 * w(in, in));
    };
    u(in, in).assign(moved(un) - dt * along_x(p));
    v(in, in).assign(moved(vn) - dt * along_y(p));
    u(-1).assign(1);
  }
  return u;
}

template <class A>
A nbody(const A& place, const A& speed, const A& mass) {
  constexpr double dt = 1e-6;
  const auto acceleration = [&] {
    const auto gap = [&](int k) {
      const A x = place(whole, slice(k, k + 1));
      return x.transpose() - x;
    };
    const A w =
        ts::eval(ts::power(gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2) + 0.01, -1.5));
    const auto pull = [&](int k) { return ts::matmul(ts::eval(gap(k) * w), mass); };
    return ts::concatenate({pull(0), pull(1), pull(2)}, 1);
  };
  A now = acceleration();
  for (int step = 0; step < 20; ++step) {
    speed += now * (dt / 2);
    place += speed * dt;
    now = acceleration();
    speed += now * (dt / 2);
  }
  return speed;
}

template <class A>
A softmax_written_out(const A& x) {
  const A e = ts::eval(ts::exp(x - ts::max(x, -1, keepdims)));
  return ts::eval(e / ts::sum(e, -1, keepdims));
}

template <class A>
A go_fast(const A& a) {
  return ts::eval(a + ts::sum(ts::tanh(ts::diagonal(a))));
}

template <class A>
A azimint_naive(const A& data, const A& radius) {
  constexpr int bins = 100;
  A means = ts::zeros<double, typename A::execution_space>(bins);
  for (int k = 0; k < bins; ++k) {
    means(k).assign(ts::mean(data(0.5 + 0.01 * k <= radius && radius < 0.5 + 0.01 * (k + 1))));
  }
  return means;
}

template <class A>
A azimint_hist(const A& data, const A& radius) {
  const auto [counts, edges] = ts::histogram(radius, 1000);
  return ts::eval(ts::histogram(radius, edges, data).counts / counts);
}

template <class A>
A mlp(const A& x, const A& first, const A& second, const A& last) {
  const auto layer = [](const A& input, const A& weights) {
    return ts::eval(ts::maximum(0.001 * ts::matmul(input, weights) - weights(0), 0));
  };
  return softmax_written_out(layer(layer(layer(x, first), second), last));
}

/// Maxwell's equations on a staggered grid.
template <class A>
A fdtd_2d(const A& ex, const A& ey, const A& hz) {
  for (int step = 0; step < steps; ++step) {
    ey(tail) -= 0.5 * (hz(tail) - hz(head));
    ex(whole, tail) -= 0.5 * (hz(whole, tail) - hz(whole, head));
    hz(head, head) -= 0.7 * (ex(head, tail) - ex(head, head) + ey(tail, head) - ey(head, head));
  }
  return hz;
}

struct Diffuse {
  template <class T>
  KOKKOS_FUNCTION T operator()(const ts::Neighbours<T, 3>& u) const {
    return T(0.25) * u(0, 0, 0) + T(0.125) * (u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0) +
                                              u(0, 0, -1) + u(0, 0, 1));
  }
};

template <class A>
A periodic_diffusion(const A& a, const A& b) {
  for (int step = 0; step < 10; ++step) {
    b.assign(ts::map(Diffuse{}, ts::neighbours<3>(a, ts::Pad::periodic)));
    a.assign(ts::map(Diffuse{}, ts::neighbours<3>(b, ts::Pad::periodic)));
  }
  return a;
}

template <class A>
A layer_norm(const A& x, const A& gain) {
  return ts::eval((x - ts::mean(x, -1, keepdims)) / ts::sqrt(ts::var(x, -1, keepdims) + 1e-5) *
                  gain);
}

template <class A>
A log_softmax(const A& x) {
  return ts::eval(x - ts::logsumexp(x, -1, keepdims));
}

/// The squared distance from each point to the nearest centre.
template <class A>
A nearest_centre(const A& points, const A& centres) {
  const auto gaps = points(whole, newaxis) - centres;
  return ts::min(ts::sum(gaps * gaps, -1), -1);
}

/// Great-circle distances, by the haversine formula.
template <class A>
A arc_distance(const A& lat1, const A& lon1, const A& lat2, const A& lon2) {
  const auto h = ts::power(ts::sin((lat2 - lat1) / 2), 2) +
                 ts::cos(lat1) * ts::cos(lat2) * ts::power(ts::sin((lon2 - lon1) / 2), 2);
  return ts::eval(2 * ts::arcsin(ts::sqrt(h)));
}

}  // namespace perf::ports
