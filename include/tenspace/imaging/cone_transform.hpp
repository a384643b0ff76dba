#pragma once

#include <tenspace/array/transfer/pipeline.hpp>
#include <tenspace/imaging/cone_geometry.hpp>
#include <tenspace/imaging/filtered_back_projection.hpp>

namespace tenspace {

/// Has the backend `Exec` compute a cone-beam transform of arrays that stay on the host.
template <class Exec = Kokkos::DefaultExecutionSpace>
struct Streamed {
  std::size_t bytes = std::size_t{4} << 30;  ///< about the most of its memory to use
};

namespace detail {

/// A linear map between a volume and its views, which works on any part of both.
struct ConeMap {
  /// Where two arrays start in the whole ones.
  struct Origin {
    Index slice;
    Index view;
  };

  bool is_forward;  ///< from the volume to the views
  std::function<void(const Origin&, const RawTensor& slab, const RawTensor& views)> add;
};

using ConeHandle = std::shared_ptr<const ConeScanner>;

/// On real arrays with any strides. Compiled once.
template <class Real, class Exec>
struct ConeMaps {
  static ConeMap projection(const ConeHandle& scanner);
  static ConeMap back_projection(const ConeHandle& scanner);

  /// The same map of arrays on the host.
  static ConeMap streamed(ConeMap map, const Pipeline<Exec>& pipeline, std::size_t bytes);

  /// Sets the output. Both partitions are null, or neither is.
  static void run(const ConeMap& map, const Partition* slices, const Partition* views,
                  const RawTensor& in, const RawTensor& out);
};

/// Compiled once.
template <class Real, class Exec>
ConeMap fdk_map(const ConeScanner& scanner, const FbpOptions& options);

/// As many views for each rank. Null if `slices` is.
PartitionHandle views_of_ranks(const Partition* slices, Index views);

struct ConeBackend {
  ConeMap projection;
  ConeMap back_projection;
  std::function<ConeMap(const FbpOptions&)> fdk;
};

template <class Real, class Exec, class Wrap>
ConeBackend cone_backend(const ConeHandle& scanner, const Wrap& wrap) {
  return {wrap(ConeMaps<Real, Exec>::projection(scanner)),
          wrap(ConeMaps<Real, Exec>::back_projection(scanner)),
          [=](const FbpOptions& options) { return wrap(fdk_map<Real, Exec>(*scanner, options)); }};
}

/// Throws SpaceError unless `volume` is a grid of 3 axes.
template <class T, class Exec, class Beam>
ConeHandle cone_scanner(const TensorSpace<T, Exec>& volume, const Beam& beam) {
  const auto& space = *structure_of(volume);
  space.require_grid("ray_transform");
  require_rank("ray_transform (a cone beam)", 3, space.shape);
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it is a grid
  const Grid& grid = *space.grid;
  return std::make_shared<const ConeScanner>(
      ConeScanner::of(beam, {space.shape, {grid[0].spacing, grid[1].spacing, grid[2].spacing}}));
}

}  // namespace detail

/// The operator that `ray_transform` returns for a cone beam. It knows its geometry, for
/// `filtered_back_projection`.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
class ConeTransform : public Operator<T, Exec> {
  using Space = TensorSpace<T, Exec>;

 public:
  ConeTransform(const Space& volume, const detail::ConeHandle& scanner,
                const detail::ConeBackend& backend)
      : ConeTransform(volume, views_of(volume, *scanner), scanner, backend) {}

  /// The geometry, with a pose for each view.
  const PosedConeBeam& beam() const { return scanner_->beam; }

 private:
  ConeTransform(const Space& volume, const Space& views, detail::ConeHandle scanner,
                const detail::ConeBackend& backend)
      : Operator<T, Exec>(
            detail::operator_from(detail::erased(volume), detail::erased(views),
                                  {function_of(backend.projection, volume, views),
                                   function_of(backend.back_projection, volume, views)})),
        scanner_(std::move(scanner)),
        fdk_(backend.fdk) {}

  static Space views_of(const Space& volume, const detail::ConeScanner& scanner) {
    auto views = structure_of(Space(scanner.data_shape()).with_weight(scanner.cell_volume));
    if (const auto slabs = detail::views_of_ranks(detail::partition_of(volume), views->shape[0]))
      views = views->split_like(*slabs);
    return {std::in_place, views};
  }

  static detail::TensorMap function_of(detail::ConeMap map, const Space& volume,
                                       const Space& views) {
    return detail::tensor_map<T, T, Exec>(
        [map = std::move(map), slices = structure_of(volume)->partition,
         slabs = structure_of(views)->partition](const detail::Input<T, Exec>& x,
                                                 const Tensor<T, Exec>& y) {
          detail::map_slices(x, y, [&](const auto& in, const auto& out) {
            detail::ConeMaps<real_t<T>, Exec>::run(map, slices.get(), slabs.get(), raw_of(in),
                                                   raw_of(out));
          });
        });
  }

  friend detail::TensorMap fdk_of(const ConeTransform& transform, const FbpOptions& options) {
    return function_of(transform.fdk_(options), transform.domain(), transform.range());
  }

  detail::ConeHandle scanner_;
  std::function<detail::ConeMap(const FbpOptions&)> fdk_;
};

/// The cone-beam transform by Joseph's method, with a matched adjoint: the line integrals of a
/// volume along the rays of a ConeBeam or a PosedConeBeam. The range has the shape (views, rows,
/// bins), and if the volume is partitioned, so are the views. Its weight is a pixel's area times
/// the mean step between the angles, which for poses is 2π over their number. Throws SpaceError
/// unless `volume` is a grid, and ValueError for an impossible geometry.
template <class T, class Exec, detail::OneOf<ConeBeam, PosedConeBeam> Beam>
ConeTransform<T, Exec> ray_transform(const TensorSpace<T, Exec>& volume, const Beam& beam) {
  const auto scanner = detail::cone_scanner(volume, beam);
  return {volume, scanner, detail::cone_backend<real_t<T>, Exec>(scanner, std::identity())};
}

/// The same on a host space that may be larger than a device, through which slabs and views stream.
template <class T, class HostExec, detail::OneOf<ConeBeam, PosedConeBeam> Beam, class Exec>
ConeTransform<T, HostExec> ray_transform(const TensorSpace<T, HostExec>& volume, const Beam& beam,
                                         const Streamed<Exec>& streamed) {
  static_assert(detail::is_host<HostExec>, "tenspace: a streamed transform takes a host space");
  const auto scanner = detail::cone_scanner(volume, beam);
  const auto stream = [pipeline = Pipeline<Exec>(2), bytes = streamed.bytes](detail::ConeMap map) {
    return detail::ConeMaps<real_t<T>, Exec>::streamed(std::move(map), pipeline, bytes);
  };
  return {volume, scanner, detail::cone_backend<real_t<T>, Exec>(scanner, stream)};
}

/// The method of Feldkamp, Davis and Kress (FDK): fan-beam FBP of each row of the views, with the
/// same weights for uneven angles, short scans and offset detectors. It is exact only in the plane
/// of the source. Throws ValueError unless the source goes round the first axis on a circle, and
/// for an entry that is not finite.
template <class T, class Exec, Expression Y>
Element<T, Exec> filtered_back_projection(const ConeTransform<T, Exec>& transform, const Y& views,
                                          const FbpOptions& options = {}) {
  const detail::Input<T, Exec> data =
      detail::argument_in("filtered_back_projection", transform.range(), views).local();
  const auto volume = transform.domain().empty();
  fdk_of(transform, options)(raw_of(data), raw_of(volume.local()));
  return volume;
}

}  // namespace tenspace
