// TensorSpace, and the functions that make one.

#include <tenspace/array/algorithms/random.hpp>
#include <tenspace/space/grid.hpp>

#include "binding.hpp"

namespace tenspace::python {
namespace {

using SpaceClass = nb::class_<Space>;
using Corner = std::variant<NumberList, double>;
using Ends = std::variant<bool, std::pair<bool, bool>>;

std::optional<detail::Grid> grid_of(const Space& space) {
  return dispatch(space, [](const auto& U) { return structure_of(U)->grid; });
}

/// The corner of a grid's box that lies before the first node, or after the last.
std::vector<double> corner_of(const Space& space, bool is_upper) {
  dispatch(space, [](const auto& U) { structure_of(U)->require_grid("the corners"); });
  std::vector<double> corner;
  for (const detail::GridAxis& axis : grid_of(space).value_or(detail::Grid())) {
    const detail::GridAxis box = axis.as_one_cell(space->shape[static_cast<int>(corner.size())]);
    corner.push_back(box.first_node + (is_upper ? 0.5 : -0.5) * box.spacing);
  }
  return corner;
}

/// A user's inner product, norm or distance. Spaces with the same function are equal.
template <class Result>
struct UserMetric {
  Function function;

  template <class... Tensors>
  auto operator()(const Tensors&... x) const {
    const auto result = number_from<Result>(function, wrapped(x)...);
    if constexpr ((is_complex<typename Tensors::value_type> && ...) &&
                  !std::same_as<Result, double>) {
      return complex<double>(result.real(), result.imag());
    } else {
      return std::real(result);
    }
  }

  bool operator==(const UserMetric&) const = default;
};

void bind_description(SpaceClass& space) {
  space
      .def_prop_ro(
          "shape", [](const Space& X) { return tuple_of(X->shape); }, "The shape of an element.")
      .def_prop_ro(
          "ndim", [](const Space& X) { return X->shape.rank(); }, "The number of axes.")
      .def_prop_ro(
          "size", [](const Space& X) { return X->shape.size(); }, "The number of entries.")
      .def_prop_ro(
          "dtype", [](const Space& X) { return name_of(X->type); },
          "NumPy's name of the entry type.")
      .def_prop_ro(
          "device", [](const Space& X) { return name_of(X.device()); }, "'cpu' or 'cuda'.")
      .def_prop_ro(
          "exponent",
          [](const Space& X) { return dispatch(X, [](const auto& U) { return U.exponent(); }); },
          "The p of the norm.")
      .def_prop_ro(
          "weight",
          [](const Space& X) {
            return X->weight_factors.empty() ? std::optional(X->weight) : std::nullopt;
          },
          "The weight of all entries, or None if it varies.")
      .def_prop_ro(
          "has_custom_metric",
          [](const Space& X) {
            return dispatch(X, [](const auto& U) { return structure_of(U)->has_custom_metric(); });
          },
          "Whether a function of yours stands for the weights.")
      .def_prop_ro(
          "is_product", [](const Space& X) { return X->is_product; }, "Whether it has parts.")
      .def_prop_ro(
          "is_power",
          [](const Space& X) { return dispatch(X, [](const auto& U) { return U.is_power(); }); },
          "Whether it is a product of equal spaces.")
      .def_prop_ro(
          "parts",
          [](const Space& X) {
            X->require_product("parts");
            std::vector<Space> parts;
            for (Index k = 0; k < X->part_count; ++k) parts.push_back({X->part(k)});
            return parts;
          },
          "The components of a product.")
      .def_prop_ro(
          "part_weights",
          [](const Space& X) {
            X->require_product("part_weights");
            std::vector<double> weights;
            for (Index k = 0; k < X->part_count; ++k) weights.push_back(X->component_weight(k));
            return weights;
          },
          "The weights of the components of a product.")
      .def_prop_ro(
          "is_grid", [](const Space& X) { return grid_of(X).has_value(); },
          "Whether its entries lie at nodes.")
      .def_prop_ro(
          "lower", [](const Space& X) { return corner_of(X, false); },
          "The corner of a grid's box at its first node.")
      .def_prop_ro(
          "upper", [](const Space& X) { return corner_of(X, true); },
          "The corner of a grid's box at its last node.")
      .def_prop_ro(
          "nodes_on_boundary",
          [](const Space& X) {
            std::vector<std::pair<bool, bool>> ends;
            for (const auto& axis : grid_of(X).value_or(detail::Grid()))
              ends.emplace_back(axis.starts_on_boundary, axis.ends_on_boundary);
            return ends;
          },
          "For each axis of a grid, whether its first and its last node lie on the boundary.")
      .def(
          "__eq__",
          [](const Space& X, nb::handle other) {
            return nb::isinstance<Space>(other) && X->equals(*nb::cast<const Space&>(other).handle);
          },
          "other"_a.none())
      .def("__hash__", [](const Space& X) { return nb::hash(tuple_of(X->shape)); })
      .def(
          "__contains__",
          [](const Space& X, nb::handle x) {
            return nb::isinstance<Element>(x) &&
                   X->equals(*nb::cast<const Element&>(x).space.handle);
          },
          "x"_a.none())
      .def("__repr__", [](const Space& X) { return "<" + description_of(X) + ">"; });
  def(
      space, "part",
      [](const Space& X, Index index) {
        return dispatch(X, [&](const auto& U) { return U.part(index); });
      },
      "index"_a, "One component of a product.");
  def(
      space, "weights",
      [](const Space& X) { return dispatch(X, [](const auto& U) { return U.weights(); }); },
      "A new array with the weight of every entry.");
  def(
      space, "cell_side",
      [](const Space& X, int axis) {
        return dispatch(X, [&](const auto& U) { return U.cell_side(axis); });
      },
      "axis"_a, "The spacing of a grid along an axis.");
  def(
      space, "nodes",
      [](const Space& X, int axis) {
        return dispatch(X, [&](const auto& U) { return U.nodes(axis); });
      },
      "axis"_a, "The coordinates of a grid's nodes along an axis.");
  def(
      space, "coordinate",
      [](const Space& X, int axis) {
        return dispatch(X, [&](const auto& U) { return U.coordinate(axis); });
      },
      "axis"_a, "The nodes along an axis, shaped to broadcast over the grid.");
}

void bind_variants(SpaceClass& space) {
  def(
      space, "with_weight",
      [](const Space& X, double weight) {
        return dispatch(X, [&](const auto& U) { return U.with_weight(weight); });
      },
      "weight"_a, "This space with one weight for all entries, in place of the present ones.");
  def(
      space, "with_weights",
      [](const Space& X, const Operand& weights) {
        return dispatch(
            X, [&](const auto& U) { return U.with_weights(weights.tensor_like(U.real_space())); });
      },
      "weights"_a,
      "This space with a copy of a weight for each entry, or on a product for each part.");
  def(
      space, "with_axis_weights",
      [](const Space& X, const std::vector<OneOrMany<double>>& weights) {
        std::vector<AxisWeights> axes;
        for (const auto& axis : weights)
          std::visit([&](const auto& own) { axes.emplace_back(own); }, axis);
        return dispatch(X, [&](const auto& U) { return U.with_axis_weights(axes); });
      },
      "weights"_a, "This space with the product of one factor for each axis: a number, or a list.");
  def(
      space, "with_exponent",
      [](const Space& X, double p) {
        return dispatch(X, [&](const auto& U) { return U.with_exponent(p); });
      },
      "p"_a, "This space with the p-norm.");
  def(
      space, "with_inner",
      [](const Space& X, const Callback<std::complex<double>(Array, Array)>& inner) {
        return dispatch(X, [&](const auto& U) {
          return U.with_inner(UserMetric<std::complex<double>>{inner});
        });
      },
      "inner"_a, "This space with the inner product `inner(x, y)` in place of the weights.");
  def(
      space, "with_norm",
      [](const Space& X, const Callback<double(Array)>& norm) {
        return dispatch(X, [&](const auto& U) { return U.with_norm(UserMetric<double>{norm}); });
      },
      "norm"_a, "This space with the norm `norm(x)` in place of the weights.");
  def(
      space, "with_dist",
      [](const Space& X, const Callback<double(Array, Array)>& dist) {
        return dispatch(X, [&](const auto& U) { return U.with_dist(UserMetric<double>{dist}); });
      },
      "dist"_a, "This space with the distance `dist(x, y)` in place of the weights.");
  def(
      space, "astype", [](const Space& X, const TypeName& type) { return converted(X, type); },
      "dtype"_a, "This space with another floating type.");
  def(
      space, "real_space",
      [](const Space& X) { return dispatch(X, [](const auto& U) { return U.real_space(); }); },
      "This space with real entries of its precision.");
  def(
      space, "complex_space",
      [](const Space& X) { return dispatch(X, [](const auto& U) { return U.complex_space(); }); },
      "This space with complex entries of its precision.");
}

void bind_factories(SpaceClass& space) {
  def(
      space, "empty", [](const Space& X) { return Element::empty(X); },
      "A new element whose entries are not set.");
  def(
      space, "zero",
      [](const Space& X) { return dispatch(X, [](const auto& U) { return U.zero(); }); },
      "A new element of 0s.");
  def(
      space, "one",
      [](const Space& X) { return dispatch(X, [](const auto& U) { return U.one(); }); },
      "A new element of 1s.");
  def(
      space, "normal",
      [](const Space& X, std::uint64_t seed) {
        return dispatch(X, [&](const auto& U) { return Generator(seed).normal(U); });
      },
      "seed"_a, "A new element of standard normal entries, which are the same on every device.");
  def(
      space, "element",
      [](const Space& X, const Operand& values, std::optional<bool> copy) {
        if (copy == false) {
          const std::optional<Array> given = values.shared();
          if (!given || given->type != X->type || given->device != X.device())
            detail::refuse("element",
                           "only a copy can give these values the space's dtype and device");
        }
        const Element x = values.moved_into(X, Use::data);
        return copy == true ? Element(X, x.copied_to(x.device).values) : x;
      },
      "values"_a, nb::kw_only(), "copy"_a = nb::none(),
      "An element with these values: an array, a list of parts or a number.\n\n"
      "An array of the space's dtype and device is shared. Another is converted or uploaded, "
      "unless "
      "`copy` is False. Nothing is downloaded.");
}

void bind_constructors(nb::module_& m) {
  const auto dtype = "dtype"_a = "float64";
  const auto device = "device"_a = "cpu";
  def(
      m, "uniform_grid",
      [](const Extents& shape, const TypeName& type, const DeviceName& place) {
        return with_types(type, place, [&]<class T, class Exec>(T, Backend<Exec>) {
          return wrapped(uniform_grid<T, Exec>(shape_of(shape)));
        });
      },
      "shape"_a, nb::kw_only(), dtype, device,
      "The grid of unit cells from the origin: the pixels of an image.");
  def(
      m, "uniform_grid",
      [](const Corner& lower, const Corner& upper, const Extents& shape,
         const std::variant<bool, std::vector<Ends>>& on_boundary, const TypeName& type,
         const DeviceName& place) {
        const auto* const each = std::get_if<1>(&on_boundary);
        GridOptions options;
        for (const Ends& ends :
             each != nullptr ? *each : std::vector<Ends>{std::get<0>(on_boundary)}) {
          const auto* const both = std::get_if<0>(&ends);
          const auto [first, last] = both != nullptr ? std::pair(*both, *both) : std::get<1>(ends);
          options.nodes_on_boundary.push_back({first, last});
        }
        return with_types(type, place, [&]<class T, class Exec>(T, Backend<Exec>) {
          return wrapped(
              uniform_grid<T, Exec>(listed(lower), listed(upper), shape_of(shape), options));
        });
      },
      "lower"_a, "upper"_a, "shape"_a, nb::kw_only(), "nodes_on_boundary"_a = false, dtype, device,
      "Functions on the box between two corners. Each weight is its cell's volume, so sums are "
      "integrals.");
  def(
      m, "power_space",
      [](const Space& X, const Extents& counts) {
        return dispatch(X, [&](const auto& U) { return power_space(U, shape_of(counts)); });
      },
      "space"_a, "counts"_a, "A power of a space, with the indices of the components first.");
  def(
      m, "product_space", [](const std::vector<Space>& spaces) { return product_of(spaces); },
      "spaces"_a,
      "The Cartesian product. An element of unequal spaces is one vector, with its parts end to "
      "end.");
}

}  // namespace

std::string description_of(const Space& space) {
  return message(name_of(space->type), ' ',
                 dispatch(space, [](const auto& U) { return structure_of(U)->describe(); }), " on ",
                 name_of(space.device()));
}

void require_alike(const Space& domain, const Space& range) {
  if (domain->epsilon() == range->epsilon() && domain.device() == range.device()) return;
  throw SpaceError(message(Call::name(), ": the ", description_of(domain), " and the ",
                           description_of(range), " differ in their precision or device"));
}

Space converted(const Space& space, EntryType type) {
  return dispatch(space, [&](const auto& U) {
    return with_types(type, space.device(), [&]<class To>(To, auto /*backend*/) {
      return wrapped(U.template astype<To>());
    });
  });
}

Space product_of(const std::vector<Space>& spaces) {
  if (spaces.empty()) detail::refuse(Call::name(), "needs at least one part");
  return dispatch(spaces[0], [&](const auto& U) {
    std::vector<std::decay_t<decltype(U)>> parts;
    for (const Space& part : spaces) parts.push_back(part.like(U));
    return product_space(parts);
  });
}

Space plain_space(const Shape& shape, EntryType type, Device device) {
  return with_types(type, device, [&]<class T, class Exec>(T, Backend<Exec>) {
    return wrapped(TensorSpace<T, Exec>(shape));
  });
}

void bind_spaces(nb::module_& m) {
  SpaceClass space(m, "TensorSpace",
                   "The arrays of one shape, dtype and device, with weights w that give the inner "
                   "product sum(w * x * conj(y)).",
                   nb::is_weak_referenceable());
  def(
      space, "__init__",
      [](Space* self, const Extents& shape, const TypeName& type, const DeviceName& device) {
        new (self) Space(plain_space(shape_of(shape), type, device));
      },
      "shape"_a, nb::kw_only(), "dtype"_a = "float64", "device"_a = "cpu",
      "The Euclidean space: weight 1 and exponent 2.");
  def_immutable(space);
  def_in_python(space, "to_odl", "tenspace._odl_spaces", "space_to_odl",
                "def to_odl(self, impl: str | None = None) -> typing.Any",
                "The equal ODL space. `impl` is 'numpy', by default on the CPU, or 'pytorch'.");
  bind_description(space);
  bind_variants(space);
  bind_factories(space);
  bind_constructors(m);
}

}  // namespace tenspace::python
