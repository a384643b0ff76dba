// The ray transform, the wavelet transform, and connected components.

#include "harness.hpp"

namespace perf {
namespace {

/// Rays bound it by arithmetic and cached loads, so only its time says much.
template <class Exec, class Beam>
void add_beam(const std::string& label, const ts::Shape& shape, const Beam& beam,
              bool has_fbp = true) {
  const auto scan = [=] { return ts::ray_transform(ts::uniform_grid<float, Exec>(shape), beam); };
  add(machine<Exec>(), "project/" + label, [=] { return applying(scan()); });
  add(machine<Exec>(), "back_project/" + label, [=] { return applying(scan().conj_transpose()); });
  if (!has_fbp) return;
  add(machine<Exec>(), "fbp/" + label, [=] {
    const auto A = scan();
    return Workload{[A, y = A.range().one()] { ts::filtered_back_projection(A, y); }};
  });
}

template <class Exec>
void add_rays(const std::string& name, const ts::Shape& shape, ts::Index views) {
  const auto side = static_cast<double>(shape[-1]);
  const ts::Detector detector{.bins = shape[-1] * 3 / 2};
  add_beam<Exec>("parallel/" + name, shape, ts::ParallelBeam{ts::even_angles(views), detector});
  add_beam<Exec>(
      "fan/" + name, shape,
      ts::FanBeam{ts::even_angles(views, 2 * std::numbers::pi), 2 * side, side, detector});
}

/// A cube, and as many views of as many pixels, magnified twice.
template <class Exec>
void add_cones(ts::Index side) {
  const auto length = static_cast<double>(side);
  const ts::Shape cube(side, side, side);
  const ts::ConeBeam cone{
      ts::even_angles(side, 2 * std::numbers::pi), 2 * length, 2 * length, {side, side}};
  ts::ConeBeam rolled = cone;
  rolled.detector.roll = std::numbers::pi / 180;
  ts::ConeBeam helix = cone;
  helix.pitch = length / 2;
  add_beam<Exec>("cone/" + std::to_string(side), cube, cone);
  add_beam<Exec>("rolled_cone/" + std::to_string(side), cube, rolled);
  add_beam<Exec>("helix/" + std::to_string(side), cube, helix, false);
}

template <class T, class Exec>
void add_wavelets(ts::Index side) {
  constexpr int scales = 6;
  const auto with_planes = [side](Workload work, int planes_per_scale) {
    work.bytes = static_cast<double>(side * side * sizeof(T)) * scales * planes_per_scale;
    return work;
  };
  const auto transform = [side] {
    return ts::undecimated_wavelet(ts::uniform_grid<T, Exec>({side, side}), {.scales = scales});
  };
  const std::string label = type_and_shape<T>({side, side});
  // A scale takes c to H c, and then both to the details. Going back, it takes r and those to r.
  add(machine<Exec>(), "wavelet/" + label,
      [=] { return with_planes(applying(transform()), 2 + 3); });
  add(machine<Exec>(), "wavelet_inverse/" + label,
      [=] { return with_planes(applying(transform().inverse()), 3); });
}

}  // namespace

void add_imaging_benchmarks() {
  ts::for_each_backend([]<class Exec>(ts::Backend<Exec>) {
    constexpr ts::Index side = ts::detail::is_host<Exec> ? 4096 : 8192;
    add_rays<Exec>("512", {512, 512}, 360);
    add_cones<Exec>(ts::detail::is_host<Exec> ? 128 : 512);
    if constexpr (!ts::detail::is_host<Exec>) {
      add_rays<Exec>("2048", {2048, 2048}, 1440);
      add_rays<Exec>("cube512", {512, 512, 512}, 360);
    }
    add_wavelets<float, Exec>(side);
    add_wavelets<float, Exec>(side - 1);
    add_wavelets<double, Exec>(side);
    add(machine<Exec>(), "components/" + std::to_string(side), [] {
      const auto mask = ts::eval(noise<float, Exec>({side, side}) < 1);
      return Workload{[mask] { ts::connected_components(mask, ts::Connectivity::corners); },
                      static_cast<double>(mask.size()) * (1 + sizeof(ts::Index))};
    });
  });
}

}  // namespace perf
