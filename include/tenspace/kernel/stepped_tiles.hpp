#pragma once

// Several steps of an iteration on a 2-D grid, in one pass over memory. A team of GPU threads loads
// a tile, steps it in registers and shared memory, and stores it. Each step spoils one more ring at
// the tile's edge, so tiles overlap by a margin that is computed and dropped.

#include <tenspace/kernel/stencil.hpp>
#include <tenspace/kernel/team.hpp>

namespace tenspace::detail {

template <class T>
struct TileShape {
  static constexpr int rows = gpu::stepped_rows;
  static constexpr int columns = gpu::stepped_row_bytes / int{sizeof(T)};
  static constexpr int lanes = rows * columns / gpu::team_size;
  static constexpr int margin = gpu::steps_per_tile;
  static constexpr int kept_rows = rows - 2 * margin;
  static constexpr int kept_columns = columns - 2 * margin;
};

/// One thread's part of a tile of entries `T`: a column of `lanes` points.
template <class T, class Team>
class SteppedTile : public TileShape<T> {
  using Shape = TileShape<T>;
  using Around = Surroundings<2, 1, any_stride, Shape::lanes, std::int32_t>;

 public:
  /// Values at this thread's points, as a field that cannot be read at others.
  template <class Value>
  struct Own {
    Vector<Value, Shape::lanes> values;

    TENSPACE_INLINE const Value& operator()(const GridPoint<Around>& p) const {
      return values[p.shift(0)];
    }
  };

  /// The same where the whole team's values can be read, up to one point away.
  template <class Value>
  struct Shared {
    Own<Value> own;
    const SteppedTile* tile;
    int first_plane;

    TENSPACE_INLINE Value operator()(const GridPoint<Around>& p) const {
      if (p.shift(1) == 0 && p.shift(0) >= 0 && p.shift(0) < Shape::lanes) return own(p);
      if constexpr (std::same_as<Value, T>) {
        return tile->place(first_plane, p);
      } else {
        return tabulate<member_count<Value>>(
            [&](int k) TENSPACE_FLAT { return tile->place(first_plane + k, p); });
      }
    }
  };

  /// `corner` is where the kept part of the tile starts in the grid.
  TENSPACE_INLINE SteppedTile(const Team& team, T* planes, const Vector<std::int32_t, 2>& corner,
                              const GridFrame<2, std::int32_t>& frame)
      : team_(team),
        planes_(planes),
        row_(team.team_rank() / Shape::columns * Shape::lanes),
        column_(team.team_rank() % Shape::columns),
        left_{{frame.extents[0] - corner[0], frame.extents[1] - corner[1]}},
        around_({{wrapped(corner[0] - Shape::margin + row_, frame.extents[0]),
                  wrapped(corner[1] - Shape::margin + column_, frame.extents[1])}},
                frame) {}

  /// `f(point)` at each of this thread's points.
  template <class F>
  TENSPACE_INLINE auto each(const F& f) const {
    const auto values =
        tabulate<Shape::lanes>([&](int lane) TENSPACE_FLAT { return f(point(lane)); });
    return Own<std::decay_t<decltype(values[0])>>{values};
  }

  /// Puts each component into a plane of shared memory, and waits for the team. A plane is free
  /// again after the next call.
  template <class Value>
  TENSPACE_INLINE Shared<Value> share(const Own<Value>& own, int first_plane) const {
    repeat<Shape::lanes>([&](int lane) TENSPACE_FLAT {
      repeat<member_count<Value>>([&](int k) TENSPACE_FLAT {
        place(first_plane + k, point(lane)) = component(own.values[lane], k);
      });
    });
    team_.team_barrier();
    return {own, this, first_plane};
  }

  /// Calls `f(point)` at those of this thread's points that lie inside the margin and the grid.
  template <class F>
  TENSPACE_INLINE void each_kept(const F& f) const {
    const auto is_kept = [&](int axis, int index, int kept) TENSPACE_FLAT {
      const int inside = index - Shape::margin;
      return inside >= 0 && inside < kept && inside < left_[axis];
    };
    if (!is_kept(1, column_, Shape::kept_columns)) return;
    repeat<Shape::lanes>([&](int lane) TENSPACE_FLAT {
      if (is_kept(0, row_ + lane, Shape::kept_rows)) f(point(lane));
    });
  }

 private:
  TENSPACE_INLINE static std::int32_t wrapped(std::int32_t index, std::int32_t extent) {
    const std::int32_t rest = index % extent;
    return rest < 0 ? rest + extent : rest;
  }

  TENSPACE_INLINE GridPoint<Around> point(int lane) const {
    return GridPoint(around_).shifted(0, lane);
  }

  /// Beyond the tile's edge it wraps around, which spoils only the margin.
  TENSPACE_INLINE T& place(int plane, const GridPoint<Around>& p) const {
    const int down = p.shift(0);
    const int row =
        down >= 0 && down < Shape::lanes ? row_ + down : (row_ + down + Shape::rows) % Shape::rows;
    const int column = (column_ + p.shift(1)) & (Shape::columns - 1);
    return planes_[(plane * Shape::rows + row) * Shape::columns + column];
  }

  const Team& team_;
  T* planes_;
  int row_;
  int column_;
  Vector<std::int32_t, 2> left_;
  Around around_;
};

/// `steps(tile, start)` turns the `Own` values of the formula into those of the outputs. It uses
/// `Steps::planes` planes, and a value may depend on those up to `gpu::steps_per_tile` away.
template <class T, class Assign, class Steps>
struct SteppedTeams {
  static constexpr int shared_per_thread = Steps::planes * TileShape<T>::lanes;

  Assign assign;
  Steps steps;
  GridFrame<2, std::int32_t> frame;

  TENSPACE_INLINE int tiles_across() const {
    return (frame.extents[1] - 1) / TileShape<T>::kept_columns + 1;
  }

  Index team_count() const {
    return divide_up(frame.extents[0], TileShape<T>::kept_rows) * tiles_across();
  }

  template <class Team>
  TENSPACE_INLINE void operator()(const Team& team) const {
    using Tile = SteppedTile<T, Team>;
    const int down = team.league_rank() / tiles_across();
    const int across = team.league_rank() - down * tiles_across();
    const Tile tile(team, shared_values<T>(team, shared_per_thread),
                    {{down * Tile::kept_rows, across * Tile::kept_columns}}, frame);
    const auto results = steps(tile, tile.each(assign.formula));
    tile.each_kept([&](const auto& p) TENSPACE_FLAT {
      assign.store(p, Vector<std::decay_t<decltype(results(p))>, 1>{{results(p)}});
    });
  }
};

/// The kernel for outputs that share no memory with `source`, or nothing where tiles do not suit.
template <Source S, class Steps, class T, class... Rest>
auto stepped_teams(std::span<const Operand> operands, const S& source, const Steps& steps,
                   const Outputs<T, Rest...>& outputs) {
  const Shape& shape = outputs.arrays[0]->shape;
  const Traversal traversal = plan_stencil({shape}, operands, 1);
  auto assign = bind_assignment(Binder<2, std::int32_t>{traversal}, source, outputs);
  const SteppedTeams<T, decltype(assign), Steps> kernel{assign, steps,
                                                        frame_of<2, std::int32_t>(traversal)};
  const bool suits =
      traversal.fits_32_bits && std::min(shape[0], shape[1]) >= gpu::least_stepped_side;
  return suits ? std::optional(kernel) : std::nullopt;
}

/// Launches that kernel and returns true, if there is one.
template <class Exec, Source S, class Steps, class T, class... Rest>
bool launch_stepped_tiles(const char* label, const S& source, const Steps& steps,
                          const Outputs<T, Rest...>& outputs) {
  const auto operands = operands_of(label, source, outputs);
  const auto kernel = stepped_teams(operands, source, steps, outputs);
  if (!kernel) return false;
  acquire<Exec>(operands, outputs.count);
  run_teams<T, gpu::resident_stepped_tiles>(label, current_exec<Exec>(), kernel->team_count(),
                                            *kernel, kernel->shared_per_thread);
  return true;
}

}  // namespace tenspace::detail
