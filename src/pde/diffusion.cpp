// Turns the coefficient and the boundary conditions of `diffusion` into conductances and sources.

#include <tenspace/pde/diffusion.hpp>

#include "core/message.hpp"
#include "fusion/program.hpp"
#include "pde/diffusion_operator.hpp"

namespace tenspace::detail {
namespace {

using fusion::Field;
using fusion::Stencil;
using fusion::Trace;
using Kind = FaceRule::Kind;

complex<double> divided(const complex<double>& a, const complex<double>& b) {
  return math::divide(a, b);
}

Field divided(const Field& a, const Field& b) {
  const Field divisor = shared(b);
  const Field modulus = fusion::length({divisor});
  return quotient(a, modulus) * conjugated(quotient(divisor, modulus));
}

/// A face adds `gain g - loss u` to the row of the node next to it, unless that is fixed. `Value`
/// is a number or a Field.
template <class Value>
struct FaceFlux {
  FaceFlux(const BoundedAxis& axis, const Face& face, const Value& k, const Value& alpha,
           const Value& one)
      : gain((face.has_node ? 2 : 1) / axis.spacing * transmission(axis, face, k, alpha, one)),
        loss(face.is(Kind::dirichlet) ? gain : alpha * gain) {}

  /// Half a cell lies between a face and a node that is not on it.
  static Value transmission(const BoundedAxis& axis, const Face& face, const Value& k,
                            const Value& alpha, const Value& one) {
    if (face.is(Kind::dirichlet)) return 2 / axis.spacing * k;
    return face.has_node || face.is(Kind::neumann) ? one : divided(k, k + axis.spacing / 2 * alpha);
  }

  Value gain;
  Value loss;
};

/// Works out an operator's arrays from its arguments, each in one fused program.
class DiffusionSetup {
 public:
  DiffusionSetup(const char* call, const ErasedSpace::Handle& space,
                 const ErasedSpace::Handle& reals, BoundedAxes axes, const GridValues& k)
      : call_(call), space_(space), reals_(reals), axes_(std::move(axes)), k_(read_coefficient(k)) {
    for (int axis = 0; axis < std::ssize(axes_); ++axis) {
      for (const int side : {0, 1}) {
        const FaceRule& rule = axes_[axis].faces[side].rule;
        if (rule.kind == Kind::periodic) continue;
        faces_.push_back(
            {axis, side, read_face(rule.value, axis, side), read_face(rule.alpha, axis, side)});
      }
    }
  }

  OperatorHandle build() {
    Conductances k{k_.constant.real()};
    for (int axis = 0; k_.array && axis < std::ssize(axes_); ++axis)
      k.between.push_back(harmonic_means(axis));
    const auto varies = [](const FaceValues& face) { return face.alpha.array.has_value(); };
    if (k_.array || std::ranges::any_of(faces_, varies)) {
      if (!shell_of(axes_, &Face::has_loss).empty())
        k.losses = fusion::computed(call_, space_, [&](Trace& trace) { return losses(trace); });
    } else {
      add_constant_losses(k);
    }
    std::optional<ErasedElement> at_zero;
    if (std::ranges::any_of(faces_, [](const FaceValues& face) {
          return face.value.array || face.value.constant != 0;
        }))
      at_zero = fusion::computed(call_, space_, [&](Trace& trace) { return sources(trace, k); });
    for (const auto& array : {k.losses, at_zero}) {
      if (array && !std::isfinite(space_->largest_modulus(array->values)))
        refuse(call_, "a boundary value is NaN or infinite");
    }
    for (BoundedAxis& axis : axes_) {
      for (Face& face : axis.faces)
        face.rule = {face.rule.kind};  // which lets go of the caller's arrays
    }
    return diffusion_operator(space_, axes_, std::move(k), std::move(at_zero));
  }

 private:
  /// A constant, or this rank's slab of an array that broadcasts to the space.
  struct Values {
    complex<double> constant;
    std::optional<RawTensor> array = {};
  };

  struct FaceValues {
    int axis;
    int side;
    Values value;
    Values alpha;
  };

  /// Whether the real Field `define(trace)`, which is never negative, is 0 everywhere.
  template <class Define>
  bool vanishes(const Define& define) const {
    const auto sum = [&](Trace& trace) {
      const Field terms = define(trace);
      trace.add_to_total(terms, constant_like(terms, 1));
    };
    return fusion::Program(call_, sum).run({}, {}) == 0;
  }

  Field field_of(Trace& trace, const Values& values) const {
    if (values.array) return trace.data(*reals_, *values.array);
    return scaled(values.constant.real(), values.constant.imag(),
                  constant_like(trace.zero(*reals_), 1));
  }

  Values read_constant(const GridValues& given, const ErasedSpace& space) const {
    const complex<double> constant = constant_of(given);
    if (!math::isfinite(constant))
      refuse(call_, "a coefficient or boundary value is NaN or infinite");
    if (constant.imag() != 0 && !space.is_complex())
      refuse(call_, "got a complex number where a real one is needed");
    return {constant};
  }

  Values read_coefficient(const GridValues& given) const {
    Values k = read_constant(given, *reals_);
    if (array_of(given)) {
      const auto [local, shape, is_partitioned] = array_of(given)(call_, *reals_);
      require_broadcastable(call_, shape, space_->shape);
      k.array = is_partitioned ? local : local_slab_of(call_, space_->partition.get(), local);
    }
    const auto outside = [&](Trace& trace) {
      return fusion::length({leaf_of(fusion::Leaf::excess, {field_of(trace, k)}, 0, HUGE_VAL)});
    };
    if (k.array ? !vanishes(outside) : k.constant.real() < 0)
      refuse(call_, "the coefficient k must be finite, and not negative");
    return k;
  }

  Values read_face(const GridValues& given, int axis, int side) const {
    Values values = read_constant(given, *space_);
    if (!array_of(given)) return values;
    auto [local, shape, is_partitioned] = array_of(given)(call_, *space_);
    const auto rank = static_cast<int>(axes_.size());
    const int from_last = rank - 1 - axis;
    if (shape.rank() < rank && shape.rank() > from_last &&
        !is_partitioned)  // it lacks the face's axis
      shape = (local = expand_dims(local, -1 - from_last)).shape;
    require_broadcastable(message(call_, " (the values on a face of axis ", axis, ')').c_str(),
                          shape, space_->shape);
    values.array = is_partitioned ? local : local_slab_of(call_, space_->partition.get(), local);

    const auto variation = [&](Trace& trace) {
      NodeBox face = all_nodes(axes_);
      face[axis] = axes_[axis].nodes_at(side);
      Stencil inwards;
      inwards.add_difference(1, neighbour_in(axes_, face, axis, side == 0 ? 1 : -1),
                             neighbour_in(axes_, face));
      return fusion::length({applied(inwards, field_of(trace, values))});
    };
    if (!axes_[axis].faces[side].has_node && shape.rank() > from_last &&
        shape[-1 - from_last] > 1 && !vanishes(variation)) {
      throw ValueError(message(call_, ": the values for a face of axis ", axis,
                               " vary along that axis, but the face lies half a cell beyond the "
                               "nodes; give those on the face itself"));
    }
    return values;
  }

  ErasedElement harmonic_means(int axis) const {
    NodeBox box = all_nodes(axes_);
    --box[axis].end;
    Stencil shift;
    shift.add(1, neighbour_in(axes_, box, axis, 1));
    return fusion::computed(call_, reals_, [&](Trace& trace) {
      const Field own = field_of(trace, k_);
      const Field next = applied(shift, own);
      return 2 * (own * quotient(next, own + next));
    });
  }

  const Face& face_of(const FaceValues& face) const { return axes_[face.axis].faces[face.side]; }

  NodeBox nodes_at(const FaceValues& face) const {
    NodeBox box = free_nodes(axes_);
    box[face.axis] = axes_[face.axis].nodes_at(face.side);
    return box;
  }

  FaceFlux<Field> flux_at(Trace& trace, const FaceValues& face) const {
    return {axes_[face.axis], face_of(face), field_of(trace, k_), field_of(trace, face.alpha),
            field_of(trace, {1})};
  }

  std::vector<NodeBox> fixed_slabs() const { return shell_of(axes_, &Face::is_fixed); }

  void add_constant_losses(Conductances& k) const {
    for (const NodeBox& slab : fixed_slabs())
      k.real_losses.add(k.constant * fixed_node_rate(axes_), neighbour_in(axes_, slab));
    for (const FaceValues& face : faces_) {
      if (face_of(face).is_fixed()) continue;
      const FaceFlux<complex<double>> flux(axes_[face.axis], face_of(face), k.constant,
                                           face.alpha.constant, 1);
      const complex<double> loss = k.constant == 0 && !math::isfinite(flux.loss) ? 0 : flux.loss;
      k.real_losses.add(loss.real(), neighbour_in(axes_, nodes_at(face)));
      k.imag_losses.add(loss.imag(), neighbour_in(axes_, nodes_at(face)));
    }
  }

  Field losses(Trace& trace) const {
    Field sum = trace.zero(*space_);
    for (const NodeBox& slab : fixed_slabs())
      sum = sum + fixed_node_rate(axes_) * masked(axes_, slab, field_of(trace, k_));
    for (const FaceValues& face : faces_) {
      if (face_of(face).has_loss() && !face_of(face).is_fixed())
        sum = sum + masked(axes_, nodes_at(face), flux_at(trace, face).loss);
    }
    return sum;
  }

  Field sources(Trace& trace, const Conductances& k) const {
    Field sum = trace.zero(*space_);
    Field fixed_values = sum;
    const std::vector<NodeBox> slabs = fixed_slabs();
    auto slab = slabs.begin();
    for (const FaceValues& face : faces_) {
      const Field value = field_of(trace, face.value);
      if (face_of(face).is_fixed()) {
        fixed_values = fixed_values + masked(axes_, *slab++, value);
      } else {
        sum = sum + masked(axes_, nodes_at(face), flux_at(trace, face).gain * value);
      }
    }
    if (slabs.empty()) return sum;
    fixed_values = held(fixed_values);
    return sum + inner_fluxes(axes_, k, all_nodes(axes_), fixed_values) +
           fixed_node_rate(axes_) * (field_of(trace, k_) * fixed_values);
  }

  const char* call_;
  ErasedSpace::Handle space_;
  ErasedSpace::Handle reals_;
  BoundedAxes axes_;
  Values k_;
  std::vector<FaceValues> faces_;
};

}  // namespace

OperatorHandle diffusion_on(const char* call, const Channels& channels,
                            const ErasedSpace::Handle& reals, const GridValues& coefficient,
                            const Boundaries& boundaries) {
  OperatorHandle op;
  together(call, channels.space->partition.get(), [&] {
    op = DiffusionSetup(call, channels.space, reals, bounded_axes(call, channels, boundaries),
                        coefficient)
             .build();
  });
  return op;
}

}  // namespace tenspace::detail
