// Tomography, wavelets and phantoms.

#include <tenspace/imaging/imaging.hpp>

#include "binding.hpp"

namespace tenspace::python {

template <>
struct Words<RampWindow> {
  static constexpr auto names =
      nb::detail::const_name("'ram_lak', 'shepp_logan', 'cosine', 'hann'");
  static constexpr std::array values{RampWindow::ram_lak, RampWindow::shepp_logan,
                                     RampWindow::cosine, RampWindow::hann};
};

template <>
struct Words<PhantomContrast> {
  static constexpr auto names = nb::detail::const_name("'modified', 'original'");
  static constexpr std::array values{PhantomContrast::modified, PhantomContrast::original};
};

template <>
struct Words<Connectivity> {
  static constexpr auto names = nb::detail::const_name("'faces', 'corners'");
  static constexpr std::array values{Connectivity::faces, Connectivity::corners};
};

template <>
struct Words<AngleUnit> {
  static constexpr auto names = nb::detail::const_name("'degrees', 'radians'");
  static constexpr std::array values{AngleUnit::degrees, AngleUnit::radians};
};

namespace {

using Angles = const NumberList&;
using Count = std::optional<Index>;
using Length = std::optional<double>;

struct Rays : Operator {
  std::function<Element(const Operand&, const FbpOptions&)> reconstruct;
};

template <class Transform>
Rays rays_of(const Transform& R) {
  return {{handle_of(R)}, [R](const Operand& y, const FbpOptions& options) {
            return wrapped(filtered_back_projection(R, y.in(R.range()), options));
          }};
}

template <class Beam>
auto beam_class(nb::module_& m, const char* name, const char* doc) {
  return nb::class_<Beam>(m, name, doc)
      .def_ro("angles", &Beam::angles, "In radians.")
      .def("__repr__", [name](const Beam& beam) {
        return message('<', name, " of ", beam.angles.size(), " views>");
      });
}

void bind_beams(nb::module_& m) {
  const auto bins = "bins"_a = nb::none();
  const auto bin_width = "bin_width"_a = nb::none();
  const char* const detector =
      "By default the detector sees all of the grid at its resolution. Lengths are in the grid's "
      "units.";
  m.def("even_angles", even_angles, "count"_a, "span"_a = std::numbers::pi,
        "Evenly spaced angles from 0 up to, but not including, `span`.");
  beam_class<ParallelBeam>(m, "ParallelBeam",
                           "Parallel rays along (-sin a, cos a) for each angle a.")
      .def(
          "__init__",
          [](ParallelBeam* self, Angles angles, Count count, Length width, double shift) {
            new (self) ParallelBeam{angles, {count, width, shift}};
          },
          "angles"_a, nb::kw_only(), bins, bin_width, "shift"_a = 0, detector);
  beam_class<FanBeam>(m, "FanBeam",
                      "A point source and a flat detector that turn about the grid's centre.")
      .def(
          "__init__",
          [](FanBeam* self, Angles angles, double source, double distance, Count count,
             Length width,
             double shift) { new (self) FanBeam{angles, source, distance, {count, width, shift}}; },
          "angles"_a, "source_distance"_a, "detector_distance"_a, nb::kw_only(), bins, bin_width,
          "shift"_a = 0, detector);
  beam_class<ConeBeam>(
      m, "ConeBeam", "A point source and a flat panel on a circle or a helix about the first axis.")
      .def(
          "__init__",
          [](ConeBeam* self, Angles angles, double source, double distance, Count rows, Count count,
             Length height, Length width, double shift, double lift, double roll, double tilt,
             double slant, double pitch) {
            new (self) ConeBeam{angles,
                                source,
                                distance,
                                {rows, count, height, width, shift, lift, roll, tilt, slant},
                                pitch};
          },
          "angles"_a, "source_distance"_a, "detector_distance"_a, nb::kw_only(),
          "rows"_a = nb::none(), bins, "row_height"_a = nb::none(), bin_width, "shift"_a = 0,
          "lift"_a = 0, "roll"_a = 0, "tilt"_a = 0, "slant"_a = 0, "pitch"_a = 0, detector);

  using Vectors = std::array<std::array<double, 3>, 4>;
  nb::class_<PosedConeBeam>(m, "PosedConeBeam", "A cone beam on any trajectory.")
      .def(
          "__init__",
          [](PosedConeBeam* self, const std::vector<Vectors>& views, Index rows, Index count) {
            std::vector<Pose> poses;
            for (const auto& [source, centre, row_step, bin_step] : views)
              poses.push_back({source, centre, row_step, bin_step});
            new (self) PosedConeBeam{poses, rows, count};
          },
          "poses"_a, "rows"_a, "bins"_a,
          "Each pose is four vectors: the source, the detector's centre, and the steps to the next "
          "row and bin.")
      .def("__repr__", [](const PosedConeBeam& beam) {
        return message("<PosedConeBeam of ", beam.poses.size(), " views>");
      });
}

template <class Typed, class Beam>
Rays streamed_rays(const Typed& U, const Beam& beam, std::size_t bytes) {
  if constexpr (detail::is_host<BackendOf<Typed>> && detail::OneOf<Beam, ConeBeam, PosedConeBeam>) {
    return rays_of(ray_transform(U, beam, Streamed<>{bytes}));
  } else {
    throw ValueError("ray_transform: streamed_bytes needs a cone beam, and a space on the CPU");
  }
}

void bind_tomography(nb::module_& m) {
  using Beam = std::variant<ParallelBeam, FanBeam, ConeBeam, PosedConeBeam>;
  const nb::class_<Rays, Operator> rays(
      m, "RayTransform", "The operator that `ray_transform` returns. It knows its geometry.");
  def(
      m, "ray_transform",
      [](const Space& X, const Beam& geometry, std::optional<std::size_t> bytes) {
        return dispatch(X, [&](const auto& U) {
          return std::visit(
              [&](const auto& beam) {
                return bytes ? streamed_rays(U, beam, *bytes) : rays_of(ray_transform(U, beam));
              },
              geometry);
        });
      },
      "space"_a, "beam"_a, nb::kw_only(), "streamed_bytes"_a = nb::none(),
      "The line integrals along a beam's rays, with a matched adjoint.\n\n"
      "With `streamed_bytes`, a volume on the CPU streams through about that much of the GPU's "
      "memory.");
  def(
      m, "filtered_back_projection",
      [](const Rays& R, const Operand& y, const Word<RampWindow>& window, double cutoff) {
        return R.reconstruct(y, {window, cutoff});
      },
      "transform"_a, "sinogram"_a, nb::kw_only(), "window"_a = "ram_lak", "cutoff"_a = 1,
      "The image whose ray transform approximates the sinogram: FBP, or for a cone FDK.");
}

/// Returns `f(counts)` for their tensor: in float64 if they are that, and else in float32.
template <class F>
auto with_counts(const Operand& counts, const F& f) {
  const Array own = counts.as_it_is();
  const EntryType type = own.type == entry_type<double> ? own.type : entry_type<float>;
  return with_real_types(type, own.device, [&]<class T, class Exec>(T, Backend<Exec>) {
    return wrapped_call(f, counts.tensor<T, Exec>());
  });
}

void bind_scans(nb::module_& m) {
  nb::class_<StoredScan>(m, "StoredScan",
                         "A tomographic scan in a file. What the file does not say is None. "
                         "Lengths are in millimetres.")
      .def_ro("projections", &StoredScan::projections, "Frames of shape (views, rows, bins).")
      .def_ro("flats", &StoredScan::flats, "With the beam on and no sample.")
      .def_ro("darks", &StoredScan::darks, "With the beam off.")
      .def_ro("angles", &StoredScan::angles, "As the file has them.")
      .def_prop_ro(
          "angle_unit",
          [](const StoredScan& s) {
            return s.angle_unit ? std::optional(word_for(*s.angle_unit)) : std::nullopt;
          },
          "'degrees' or 'radians'.")
      .def_ro("bin_width", &StoredScan::bin_width, "Of the detector.")
      .def_ro("row_height", &StoredScan::row_height, "Of the detector.")
      .def_ro("source_distance", &StoredScan::source_distance, "From the sample.")
      .def_ro("detector_distance", &StoredScan::detector_distance, "From the sample.")
      .def_ro("unitless", &StoredScan::unitless, "The datasets of lengths that have no known unit.")
      .def("__repr__", [](const StoredScan& s) {
        return message("<StoredScan of shape ", s.projections.shape(), '>');
      });
  def(
      m, "open_scan",
      [](const InputPath& path, const std::string& dataset) { return open_scan(path, dataset); },
      "path"_a, "dataset"_a = "",
      "Opens a scan in the layout of Data Exchange or NXtomo, or an array of projections.");
  def(
      m, "attenuation",
      [](const Operand& counts, const Operand& flats, const std::optional<Operand>& darks) {
        return with_counts(counts, [&](const auto& c) {
          return darks ? attenuation(c, flats.tensor_like(c), darks->tensor_like(c))
                       : attenuation(c, flats.tensor_like(c));
        });
      },
      "counts"_a, "flats"_a, "darks"_a = nb::none(),
      "The line integrals -log((counts - dark) / (flat - dark)). Dead pixels are interpolated.");
  def(
      m, "remove_rings",
      [](const Operand& views, int width) {
        const Array own = views.as_it_is();
        const Array output = views.as(own.type, own.device, Use::output);
        with_real_types(own.type, own.device, [&]<class T, class Exec>(T, Backend<Exec>) {
          remove_rings(Tensor<T, Exec>(output.values), {width});
        });
      },
      "views"_a, nb::kw_only(), "width"_a = 2,
      "Subtracts, in place, what a few adjacent bins add in all views.");
  nb::class_<Centre>(m, "Centre", "What `find_centre` has found.")
      .def_ro("bin", &Centre::bin,
              "Onto which the axis projects, where 0 is the middle of the first.")
      .def_ro("mismatch", &Centre::mismatch,
              "Of opposite rays: 0 if they are equal, and about 1 if they are unrelated.")
      .def("__repr__", [](const Centre& c) {
        return message("<Centre at bin ", c.bin, ", mismatch ", c.mismatch, '>');
      });
  def(
      m, "find_centre",
      [](const Operand& views, Angles angles, Length distance) {
        return with_counts(views,
                           [&](const auto& v) { return find_centre(v, angles, {distance}); });
      },
      "views"_a, "angles"_a, nb::kw_only(), "source_to_detector"_a = nb::none(),
      "The centre of rotation, from the line integrals of one row or a few. The angles are in "
      "radians.");
}

void bind_wavelets(nb::module_& m) {
  def(
      m, "orthogonal_wavelet",
      [](const Space& X, const std::string& name, std::optional<int> levels, const AxisList& axes) {
        return dispatch(
            X, [&](const auto& U) { return orthogonal_wavelet(U, name, {levels, axes_of(axes)}); });
      },
      "space"_a, "name"_a, nb::kw_only(), "levels"_a = nb::none(), "axes"_a = nb::none(),
      "The discrete wavelet transform with periodic ends, for 'haar', 'db1' to 'db20' or 'sym2' to "
      "'sym20'.");
  const auto def_starlet = [&](const char* name, const char* doc, auto make) {
    def(
        m, name,
        [make](const Space& X, int scales, int skipped, bool keep_coarse) {
          return dispatch(X, [&](const auto& U) {
            return make(U, WaveletOptions{scales, skipped, keep_coarse});
          });
        },
        "images"_a, nb::kw_only(), "scales"_a = 4, "skipped"_a = 0, "keep_coarse"_a = true, doc);
  };
  def_starlet("undecimated_wavelet",
              "The starlet transform, into planes of details from the finest on.",
              [](const auto& U, const auto& options) { return undecimated_wavelet(U, options); });
  def_starlet("wavelet_recomposition", "The image from the planes of `undecimated_wavelet`.",
              [](const auto& U, const auto& options) { return wavelet_recomposition(U, options); });
}

void bind_images(nb::module_& m) {
  using Pair = std::array<double, 2>;
  using Ellipses = std::vector<std::tuple<double, Pair, Pair, double>>;
  def(
      m, "ellipse_phantom",
      [](const Space& X, const Ellipses& given, int samples) {
        std::vector<Ellipse> ellipses;
        for (const auto& [value, centre, half_axes, angle] : given)
          ellipses.push_back({value, centre, half_axes, angle});
        return dispatch(X, [&](const auto& U) { return ellipse_phantom(U, ellipses, {samples}); });
      },
      "images"_a, "ellipses"_a, nb::kw_only(), "samples"_a = 1,
      "The sum of ellipses (value, centre, half_axes, angle), in coordinates from -1 to 1.");
  def(
      m, "shepp_logan",
      [](const Space& X, const Word<PhantomContrast>& contrast, int samples) {
        return dispatch(X, [&](const auto& U) {
          return ellipse_phantom(U, shepp_logan_ellipses(contrast), {samples});
        });
      },
      "images"_a, nb::kw_only(), "contrast"_a = "modified", "samples"_a = 1,
      "The Shepp-Logan head phantom.");
  def(
      m, "connected_components",
      [](const Operand& mask, const Word<Connectivity>& connectivity) {
        return with_device(mask.as_it_is().device, [&]<class Exec>(Backend<Exec>) {
          return wrapped(detail::component_labels(mask.tensor<bool, Exec>(), connectivity));
        });
      },
      "mask"_a, "connectivity"_a = "faces",
      "Gives each true entry the least row-major position in its component, and the others -1.");
}

}  // namespace

void bind_imaging(nb::module_& m) {
  bind_beams(m);
  bind_tomography(m);
  bind_scans(m);
  bind_wavelets(m);
  bind_images(m);
}

}  // namespace tenspace::python
