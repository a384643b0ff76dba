// Reconstructs a volume from a raw tomographic scan.

#include <chrono>
#include <iomanip>

#include "checkpoints.hpp"
#include "reconstruct/output.hpp"

namespace programs {
namespace {

template <class Exec>
class Reconstruction {
  using Element = ts::Element<float, Exec>;

 public:
  Reconstruction(const Job& job, const Settings& settings, const Views& views,
                 const Geometry& geometry, Output& output)
      : job_(job), settings_(settings), views_(views), geometry_(geometry), output_(output) {}

  void run(std::ostream& notes) const {
    if (settings_.method == "fbp") return geometry_.source_distance ? by_fdk() : by_fbp();
    const auto space = grid<Exec>(geometry_.covered_volume());
    if (geometry_.source_distance) {
      const auto A = geometry_.cone_transform(space);
      by_total_variation(A, cone_views(A.range()), notes);
    } else {
      const auto A = ts::ray_transform(space, geometry_.parallel_beam());
      by_total_variation(A, sinograms(A.range(), 0), notes);
    }
  }

 private:
  template <class Store>
  ts::TensorSpace<float, Store> grid(const ts::Shape& shape) const {
    const auto side = static_cast<double>(shape[1]);
    return job_.spread(ts::uniform_grid<float, Store>(
        {0, 0, 0}, {static_cast<double>(shape[0]) * geometry_.row_height, side, side}, shape));
  }

  double bytes_allowed() const { return std::ldexp(settings_.memory, 30); }
  ts::FbpOptions filter() const { return {windows.at(settings_.window)}; }

  /// Each rank reads the rows of its slices.
  Element sinograms(const ts::TensorSpace<float, Exec>& space, ts::Index first_slice) const {
    Element y = space.empty();
    const auto own = ts::swapaxes(y.local(), 0, 1);
    const ts::Index first = views_.rows.first + first_slice + y.global_offset();
    job_.together([&] {
      views_.read<Exec>({0, views_.count()}, {first, first + own.shape()[1]}, own);
      views_.remove_rings(own);
    });
    return y;
  }

  /// Each rank reads its views.
  template <class Store>
  ts::Element<float, Store> cone_views(const ts::TensorSpace<float, Store>& space) const {
    ts::Element<float, Store> y = space.empty();
    const Range own{y.global_offset(), y.global_offset() + y.local().shape()[0]};
    job_.together([&] { views_.read<Exec>(own, views_.rows, y.local()); });
    views_.remove_rings(y);
    return y;
  }

  /// Slices are independent, so only a slab is ever in memory.
  void by_fbp() const {
    const double slice_bytes =
        1.25 * sizeof(float) *
        static_cast<double>(volume_[1] * volume_[2] + views_.count() * views_.bins());
    const ts::Index step =
        job_.size() * std::max<ts::Index>(static_cast<ts::Index>(bytes_allowed() / slice_bytes), 1);
    ts::ProgressBar bar("slices");
    for (ts::Index done = 0; done < volume_[0]; done += step) {
      if (job_.is_first()) bar.show(done, volume_[0]);
      const auto A =
          ts::ray_transform(grid<Exec>({std::min(step, volume_[0] - done), volume_[1], volume_[2]}),
                            geometry_.parallel_beam());
      output_.append(ts::filtered_back_projection(A, sinograms(A.range(), done), filter()));
    }
  }

  /// The views and the volume stay on the host, and stream through the backend.
  void by_fdk() const {
    const auto space = grid<ts::Host>(volume_);
    const double arrays =
        sizeof(float) * static_cast<double>(space.size() + views_.scan.projections.shape().size());
    constexpr bool is_on_host = std::same_as<typename Exec::memory_space, Kokkos::HostSpace>;
    const double bytes =
        std::min(bytes_allowed(), is_on_host ? std::max(arrays / 6, 0x1p24) : HUGE_VAL);
    const auto A =
        geometry_.cone_transform(space, ts::Streamed<Exec>{static_cast<std::size_t>(bytes)});
    ts::ProgressBar bar("reading, filtering, writing");
    const auto show = [&](ts::Index done) { job_.is_first() ? bar.show(done, 3) : void(); };
    show(0);
    const auto y = cone_views(A.range());
    show(1);
    const auto x = ts::filtered_back_projection(A, y, filter());
    show(2);
    output_.append(x);
  }

  /// Minimises ½ ‖A x - y‖² + λ ∫ |∇x| over x ≥ 0. The misfit is scaled to half a turn, and λ to
  /// the mean attenuation along a usual ray, so that a weight means the same in any scan.
  template <class Transform>
  void by_total_variation(const Transform& A, const Element& y, std::ostream& notes) const {
    const Element x = geometry_.pitch == 0
                          ? ts::filtered_back_projection(A, y, {ts::RampWindow::hann})
                          : A.domain().zero();
    x.assign(ts::maximum(x, 0));
    const double squares = ts::sum(y * y);
    if (!(squares > 0)) throw ts::ValueError("the views show nothing");
    const double level = squares / ts::sum(ts::abs(y)) / (static_cast<double>(views_.bins()) / 2);
    const double turns = ts::inner(y, y) / squares * static_cast<double>(views_.count()) /
                         geometry_.row_height / std::numbers::pi;
    const auto G = ts::gradient(x.space(), {.pad = ts::Pad::symmetric});
    const auto misfit = 0.5 / turns * ts::l2_squared(A.range()).translated(y);
    const auto variation = settings_.weight * level * ts::group_l1(G.range());
    const auto solve = [&](ts::Index iterations, ts::SolverState* state, auto&& callback) {
      return ts::pdhg(
          x, ts::nonnegativity(x.space()), {{misfit, A}, {variation, G}},
          {.max_iterations = iterations, .tolerance = settings_.tolerance, .state = state},
          callback);
    };
    const ts::SolverReport report =
        settings_.checkpoint.empty()
            ? solve(settings_.iterations, nullptr, ts::ProgressBar("tv"))
            : solve_with_checkpoints(job_, settings_.checkpoint, x, settings_.iterations, solve, 1);
    if (report.stop_reason == ts::StopReason::not_finite)
      throw ts::ValueError("the line integrals are too large for floats");
    notes << "tv: " << to_string(report.stop_reason) << " after " << report.iterations
          << " iterations\n";
    const auto wanted = [&](int axis) {
      const ts::Index margin = (x.shape()[axis] - volume_[axis]) / 2;
      return ts::slice(margin, margin + volume_[axis]);
    };
    output_.append(x(wanted(0), wanted(1), wanted(2)));
  }

  const Job& job_;
  const Settings& settings_;
  const Views& views_;
  const Geometry& geometry_;
  Output& output_;
  ts::Shape volume_ = geometry_.volume();
};

void reconstruct(const Job& job, const Settings& settings) {
  const auto start = std::chrono::steady_clock::now();
  if (settings.method == "fbp" && !settings.checkpoint.empty())
    throw ts::ValueError("--checkpoint needs --method tv");
  if (settings.method == "fbp" && settings.pitch != 0)
    throw ts::ValueError("a helix needs --method tv");
  const auto file_of = [](const std::string& name) { return name.substr(0, name.rfind(":/")); };
  require_apart({{"OUT", settings.output},
                 {"--preview", settings.preview_path()},
                 {"--checkpoint", settings.checkpoint}},
                {{"SCAN", settings.scan},
                 {"--flats", file_of(settings.flats)},
                 {"--darks", file_of(settings.darks)},
                 {"--angles", file_of(settings.angles)}});

  std::ostream notes(job.is_first() ? std::cerr.rdbuf() : nullptr);
  Views views(settings);
  Geometry geometry(settings, views, notes);
  ts::with_backend(settings.placement.backend, [&]<class Exec>(ts::Backend<Exec>) {
    geometry.survey<Exec>();
    Output output(job, settings, geometry);
    Reconstruction<Exec>(job, settings, views, geometry, output).run(notes);
    output.commit();
  });
  if (!job.is_first()) return;

  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  std::cout << "center " << std::fixed << std::setprecision(2) << geometry.centre
            << std::defaultfloat << "; " << views.count()
            << (geometry.source_distance ? " cone" : " parallel") << " views gave "
            << geometry.volume() << " voxels" << std::setprecision(5);
  if (geometry.voxel_size) std::cout << " of " << *geometry.voxel_size << " mm";
  if (geometry.row_height != 1)
    std::cout << ", " << geometry.row_height << " times as high as wide";
  std::cout << ", in attenuation per " << (geometry.voxel_size ? "mm" : "voxel") << ", in "
            << std::setprecision(3) << time.count() << " s (" << settings.placement.backend
            << ")\n";
}

}  // namespace
}  // namespace programs

int main(int argc, char** argv) {
  programs::Settings settings;
  return programs::run_program(
      argc, argv, "tenspace-reconstruct", "Reconstructs a volume from a tomographic scan.",
      settings.placement, [&](CLI::App& app) { add_options(app, settings); },
      [&](const programs::Job& job) { programs::reconstruct(job, settings); });
}
