#include "loops.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>

namespace perf::loops {
namespace {

using Index = std::ptrdiff_t;

constexpr int steps = 50;

template <class T>
std::span<T> input(const LoopArrays<T>& arrays, int k) {
  const auto& [data, shape] = arrays.inputs[k];
  return {data, data + std::reduce(shape.begin(), shape.end(), Index{1}, std::multiplies{})};
}

template <class T>
std::span<T> scratch(LoopArrays<T>& arrays, Index count) {
  arrays.scratch.resize(count);
  return arrays.scratch;
}

/// `f(position)` for the interior of an n × n grid.
template <class F>
void for_interior(Index n, const F& f) {
  for (Index i = 1; i < n - 1; ++i) {
#pragma omp simd
    for (Index k = i * n + 1; k < (i + 1) * n - 1; ++k) f(k);
  }
}

/// Fills each row of a result from that of the first input, with `f(row, result)`.
template <class F>
std::span<float> by_rows(LoopArrays<float>& arrays, const F& f) {
  const std::span<float> x = input(arrays, 0);
  const std::span<float> out = scratch(arrays, std::ssize(x));
  const Index length = arrays.inputs[0].shape.back();
  for (Index first = 0; first < std::ssize(x); first += length) {
    f(x.subspan(first, length), out.subspan(first, length));
  }
  return out;
}

/// The mean of the data in each of `bins` equal bins of the radius.
std::span<double> binned_means(LoopArrays<double>& arrays, Index bins, double low, double high) {
  const std::span<double> data = input(arrays, 0);
  const std::span<double> radius = input(arrays, 1);
  const std::span<double> sums = scratch(arrays, 2 * bins);
  std::ranges::fill(sums, 0);
  const double scale = static_cast<double>(bins) / (high - low);
  for (Index k = 0; k < std::ssize(data); ++k) {
    const Index bin = std::min(static_cast<Index>((radius[k] - low) * scale), bins - 1);
    sums[bin] += data[k];
    sums[bins + bin] += 1;
  }
  for (Index bin = 0; bin < bins; ++bin) sums[bin] /= sums[bins + bin];
  return sums.first(bins);
}

}  // namespace

std::span<double> jacobi_2d(LoopArrays<double>& arrays) {
  const Index n = arrays.inputs[0].shape[0];
  for (int sweep = 0; sweep < 2 * steps; ++sweep) {
    const double* const u = arrays.inputs[sweep % 2].data;
    double* const out = arrays.inputs[1 - sweep % 2].data;
    for_interior(
        n, [=](Index k) { out[k] = 0.2 * (u[k] + u[k - 1] + u[k + 1] + u[k + n] + u[k - n]); });
  }
  return input(arrays, 0);
}

std::span<double> fdtd_2d(LoopArrays<double>& arrays) {
  const Index n = arrays.inputs[0].shape[0];
  double* const ex = arrays.inputs[0].data;
  double* const ey = arrays.inputs[1].data;
  double* const hz = arrays.inputs[2].data;
  for (int step = 0; step < steps; ++step) {
    for (Index k = n; k < n * n; ++k) ey[k] -= 0.5 * (hz[k] - hz[k - n]);
    for (Index row = 0; row < n * n; row += n) {
      for (Index k = row + 1; k < row + n; ++k) ex[k] -= 0.5 * (hz[k] - hz[k - 1]);
    }
    for (Index row = 0; row < n * n - n; row += n) {
      for (Index k = row; k < row + n - 1; ++k)
        hz[k] -= 0.7 * (ex[k + 1] - ex[k] + ey[k + n] - ey[k]);
    }
  }
  return input(arrays, 2);
}

std::span<double> heat_3d(LoopArrays<double>& arrays) {
  const Index n = arrays.inputs[0].shape[0];
  for (int sweep = 0; sweep < 2 * steps; ++sweep) {
    for (Index slice = 1; slice < n - 1; ++slice) {
      const double* const u = arrays.inputs[sweep % 2].data + slice * n * n;
      double* const out = arrays.inputs[1 - sweep % 2].data + slice * n * n;
      for_interior(n, [=](Index k) {
        const auto curvature = [=](Index step) { return u[k + step] - 2 * u[k] + u[k - step]; };
        out[k] = 0.125 * curvature(n * n) + 0.125 * curvature(n) + 0.125 * curvature(1) + u[k];
      });
    }
  }
  return input(arrays, 0);
}

std::span<float> periodic_diffusion(LoopArrays<float>& arrays) {
  const Index n = arrays.inputs[0].shape[0];
  for (int sweep = 0; sweep < 20; ++sweep) {
    const auto row = [&](int which, Index i, Index j) {
      return arrays.inputs[(sweep + which) % 2].data + ((i + n) % n * n + (j + n) % n) * n;
    };
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j < n; ++j) {
        const auto update = [out = row(1, i, j), u = row(0, i, j), a = row(0, i - 1, j),
                             b = row(0, i + 1, j), c = row(0, i, j - 1),
                             d = row(0, i, j + 1)](Index before, Index k, Index after) {
          out[k] = 0.25F * u[k] + 0.125F * (a[k] + b[k] + c[k] + d[k] + u[before] + u[after]);
        };
        update(n - 1, 0, 1);
#pragma omp simd
        for (Index k = 1; k < n - 1; ++k) update(k - 1, k, k + 1);
        update(n - 2, n - 1, 0);
      }
    }
  }
  return input(arrays, 0);
}

std::span<double> hdiff_in_stages(LoopArrays<double>& arrays) {
  const Index n = arrays.inputs[1].shape[0];
  const Index depth = arrays.inputs[1].shape[2];
  const Index pitch = (n + 4) * depth;
  const double* const u = arrays.inputs[0].data;
  double* const lap = scratch(arrays, 3 * (n + 4) * pitch).data();
  double* const fx = lap + (n + 4) * pitch;
  double* const fy = fx + (n + 4) * pitch;
  for (Index k = pitch; k < (n + 3) * pitch; ++k) {
    lap[k] = 4 * u[k] - (u[k + pitch] + u[k - pitch] + u[k + depth] + u[k - depth]);
  }
  for (const auto& [flux, step] : {std::pair(fx, pitch), std::pair(fy, depth)}) {
    for (Index k = pitch; k < (n + 2) * pitch; ++k) {
      const double rise = lap[k + step] - lap[k];
      flux[k] = rise * (u[k + step] - u[k]) > 0 ? 0 : rise;
    }
  }
  for (Index i = 0; i < n; ++i) {
    const double* const factor = arrays.inputs[1].data + i * n * depth;
    double* const out = arrays.inputs[2].data + i * n * depth;
#pragma omp simd
    for (Index j = 0; j < n * depth; ++j) {
      const Index k = (i + 2) * pitch + 2 * depth + j;
      out[j] = u[k] - factor[j] * (fx[k] - fx[k - pitch] + fy[k] - fy[k - depth]);
    }
  }
  return input(arrays, 2);
}

std::span<double> hdiff(LoopArrays<double>& arrays) {
  const Index n = arrays.inputs[1].shape[0];
  const Index depth = arrays.inputs[1].shape[2];
  const Index pitch = (n + 4) * depth;
  for (Index i = 0; i < n; ++i) {
    const double* const u = arrays.inputs[0].data + (i + 2) * pitch + 2 * depth;
    const double* const factor = arrays.inputs[1].data + i * n * depth;
    double* const out = arrays.inputs[2].data + i * n * depth;
    const auto lap = [=](Index k) {
      return 4 * u[k] - (u[k + pitch] + u[k - pitch] + u[k + depth] + u[k - depth]);
    };
    const auto flux = [=](Index k, Index step) {
      const double rise = lap(k + step) - lap(k);
      return rise * (u[k + step] - u[k]) > 0 ? 0 : rise;
    };
#pragma omp simd
    for (Index k = 0; k < n * depth; ++k) {
      out[k] = u[k] - factor[k] * (flux(k, pitch) - flux(k - pitch, pitch) + flux(k, depth) -
                                   flux(k - depth, depth));
    }
  }
  return input(arrays, 2);
}

std::span<double> cavity_flow(LoopArrays<double>& arrays) {
  const Index n = arrays.inputs[0].shape[0];
  const double h = 2.0 / static_cast<double>(n - 1);
  const double dt = h * h;
  for (int k = 0; k < 3; ++k) std::ranges::fill(input(arrays, k), 0);
  double* const u = arrays.inputs[0].data;
  double* const v = arrays.inputs[1].data;
  double* const p = arrays.inputs[2].data;
  double* const un = scratch(arrays, 4 * n * n).data();
  double* const vn = un + n * n;
  double* const pn = vn + n * n;
  double* const b = pn + n * n;
  const auto slope = [=](const double* w, Index k, Index step) {
    return (w[k + step] - w[k - step]) / (2 * h);
  };
  const auto moved = [=](const double* w, Index k) {
    return w[k] - un[k] * (dt / h) * (w[k] - w[k - 1]) - vn[k] * (dt / h) * (w[k] - w[k - n]) +
           0.1 * (w[k + 1] + w[k - 1] + w[k + n] + w[k - n] - 4 * w[k]);
  };
  for (int step = 0; step < steps; ++step) {
    std::copy_n(u, n * n, un);
    std::copy_n(v, n * n, vn);
    for_interior(n, [=](Index k) {
      const double ux = slope(u, k, 1);
      const double vy = slope(v, k, n);
      b[k] = (ux + vy) / dt - ux * ux - 2 * slope(u, k, n) * slope(v, k, 1) - vy * vy;
    });
    for (int sweep = 0; sweep < steps; ++sweep) {
      std::copy_n(p, n * n, pn);
      for_interior(n, [=](Index k) {
        p[k] = 0.25 * (pn[k + 1] + pn[k - 1] + pn[k + n] + pn[k - n]) - h * h / 4 * b[k];
      });
      for (Index k = n - 1; k < n * n; k += n) p[k] = p[k - 1];
      std::copy_n(p + n, n, p);
      for (Index k = 0; k < n * n; k += n) p[k] = p[k + 1];
      std::fill_n(p + n * n - n, n, 0);
    }
    for_interior(n, [=](Index k) { u[k] = moved(un, k) - dt * slope(p, k, 1); });
    for_interior(n, [=](Index k) { v[k] = moved(vn, k) - dt * slope(p, k, n); });
    std::fill_n(u + n * n - n, n, 1);
  }
  return input(arrays, 0);
}

std::span<double> nbody(LoopArrays<double>& arrays) {
  constexpr double dt = 1e-6;
  const Index n = arrays.inputs[0].shape[0];
  double* const place = arrays.inputs[0].data;
  const double* const mass = arrays.inputs[2].data;
  const std::span<double> speed = input(arrays, 1);
  for (int step = 0; step <= 20; ++step) {
    const double share = step == 0 || step == 20 ? dt / 2 : dt;
    for (Index i = 0; i < n; ++i) {
      double ax = 0;
      double ay = 0;
      double az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
      for (Index j = 0; j < n; ++j) {
        const double dx = place[3 * j] - place[3 * i];
        const double dy = place[3 * j + 1] - place[3 * i + 1];
        const double dz = place[3 * j + 2] - place[3 * i + 2];
        const double square = dx * dx + dy * dy + dz * dz + 0.01;
        const double w = mass[j] / (square * std::sqrt(square));
        ax += dx * w, ay += dy * w, az += dz * w;
      }
      speed[3 * i] += share * ax, speed[3 * i + 1] += share * ay, speed[3 * i + 2] += share * az;
    }
    for (Index k = 0; step < 20 && k < 3 * n; ++k) place[k] += dt * speed[k];
  }
  return speed;
}

std::span<float> softmax(LoopArrays<float>& arrays) {
  return by_rows(arrays, [](std::span<float> x, std::span<float> out) {
    const float largest = std::ranges::max(x);
    float sum = 0;
    for (std::size_t k = 0; k < x.size(); ++k) sum += out[k] = std::exp(x[k] - largest);
    for (float& entry : out) entry /= sum;
  });
}

std::span<double> go_fast(LoopArrays<double>& arrays) {
  const Index n = arrays.inputs[0].shape[0];
  const std::span<double> a = input(arrays, 0);
  double trace = 0;
  for (Index k = 0; k < n; ++k) trace += std::tanh(a[k * n + k]);
  const std::span<double> out = scratch(arrays, n * n);
  std::ranges::transform(a, out.begin(), [=](double x) { return x + trace; });
  return out;
}

std::span<double> azimint_naive(LoopArrays<double>& arrays) {
  const std::span<double> data = input(arrays, 0);
  const std::span<double> radius = input(arrays, 1);
  const std::span<double> means = scratch(arrays, 100);
  for (int bin = 0; bin < 100; ++bin) {
    const double low = 0.5 + 0.01 * bin;
    const double high = 0.5 + 0.01 * (bin + 1);
    double sum = 0;
    double count = 0;
#pragma omp simd reduction(+ : sum, count)
    for (std::size_t k = 0; k < data.size(); ++k) {
      const double weight = (low <= radius[k] ? 1 : 0) * (radius[k] < high ? 1 : 0);
      sum += weight * data[k], count += weight;
    }
    means[bin] = sum / count;
  }
  return means;
}

std::span<double> azimint_hist(LoopArrays<double>& arrays) {
  const auto [low, high] = std::ranges::minmax(input(arrays, 1));
  return binned_means(arrays, 1000, low, high);
}

std::span<float> layer_norm(LoopArrays<float>& arrays) {
  return by_rows(arrays, [gain = input(arrays, 1)](std::span<float> x, std::span<float> out) {
    const auto count = static_cast<float>(x.size());
    const float mean = std::reduce(x.begin(), x.end()) / count;
    const float squares = std::transform_reduce(x.begin(), x.end(), 0.0F, std::plus{},
                                                [=](float y) { return (y - mean) * (y - mean); });
    const float scale = 1 / std::sqrt(squares / count + 1e-5F);
    for (std::size_t k = 0; k < x.size(); ++k) out[k] = (x[k] - mean) * scale * gain[k];
  });
}

std::span<float> log_softmax(LoopArrays<float>& arrays) {
  return by_rows(arrays, [](std::span<float> x, std::span<float> out) {
    const float largest = std::ranges::max(x);
    double sum = 0;
    for (const float entry : x) sum += std::exp(entry - largest);
    const float shift = largest + static_cast<float>(std::log(sum));
    std::ranges::transform(x, out.begin(), [=](float entry) { return entry - shift; });
  });
}

std::span<float> nearest_centre(LoopArrays<float>& arrays) {
  const Index length = arrays.inputs[0].shape[1];
  const std::span<float> centres = input(arrays, 1);
  const std::span<float> out = scratch(arrays, arrays.inputs[0].shape[0]);
  for (const float* point = arrays.inputs[0].data; float& least : out) {
    least = HUGE_VALF;
    for (Index first = 0; first < std::ssize(centres); first += length) {
      float sum = 0;
#pragma omp simd reduction(+ : sum)
      for (Index k = 0; k < length; ++k) {
        sum += (point[k] - centres[first + k]) * (point[k] - centres[first + k]);
      }
      least = std::min(least, sum);
    }
    point += length;
  }
  return out;
}

std::span<double> arc_distance(LoopArrays<double>& arrays) {
  const std::array x{input(arrays, 0), input(arrays, 1), input(arrays, 2), input(arrays, 3)};
  const std::span<double> out = scratch(arrays, std::ssize(x[0]));
  for (std::size_t k = 0; k < out.size(); ++k) {
    const double north = std::sin((x[2][k] - x[0][k]) / 2);
    const double east = std::sin((x[3][k] - x[1][k]) / 2);
    out[k] =
        2 *
        std::asin(std::sqrt(north * north + std::cos(x[0][k]) * std::cos(x[2][k]) * east * east));
  }
  return out;
}

}  // namespace perf::loops
