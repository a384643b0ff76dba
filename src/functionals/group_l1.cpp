#include <tenspace/functionals/group_l1.hpp>

namespace tenspace::detail {
namespace {

template <class Real>
struct ExtendLength {
  Real root_of_weight;

  template <class T>
  TENSPACE_INLINE Real operator()(Real so_far, const T& component) const {
    return length(Vector<T, 2>{{T(so_far), root_of_weight * component}});
  }
};

/// |v| at each point, for any number of components.
template <class T, class Exec>
auto lengths(const Element<T, Exec>& v) {
  using Real = real_t<T>;
  const auto& space = *structure_of(v.space());
  const auto result = zeros<Real, Exec>(space.component->shape);
  for (Index part = 0; part < space.shape[0]; ++part) {
    const ExtendLength<Real> extend{static_cast<Real>(std::sqrt(space.component_weight(part)))};
    store("group_l1", map(extend, result, v.tensor()(part)), result);
  }
  return result;
}

template <class Factor>
struct ScaleByLength {
  Factor factor;

  template <class T>
  TENSPACE_INLINE T operator()(const T& component, real_t<T> size) const {
    return factor(size) * component;
  }
};

struct Normalize {
  template <class T>
  TENSPACE_INLINE T operator()(const T& component, real_t<T> size) const {
    return size == 0 ? T(0) : math::divide(component, size);
  }
};

/// `out = function(v, |v|)`.
template <class F, class T, class Exec>
void map_with_lengths(const F& function, const Element<T, Exec>& v, const Element<T, Exec>& out) {
  store("group_l1", map(function, v.tensor(), lengths(v)), out.tensor());
}

}  // namespace

template <class T, class Exec>
double GroupL1<T, Exec>::value(const Element<T, Exec>& v) const {
  return integrate("group_l1", *structure_of(this->space)->component, lengths(v));
}

template <class T, class Exec>
void GroupL1<T, Exec>::prox(double step, const Element<T, Exec>& v,
                            const Element<T, Exec>& out) const {
  using Real = real_t<T>;
  map_with_lengths(ScaleByLength<SoftThreshold<Real>>{{static_cast<Real>(step)}}, v, out);
}

template <class T, class Exec>
void GroupL1<T, Exec>::gradient(const Element<T, Exec>& v, const Element<T, Exec>& out) const {
  map_with_lengths(Normalize{}, v, out);
}

template <class T, class Exec>
Functional<GroupBall<T, Exec>> GroupL1<T, Exec>::conjugate() const {
  return functional(GroupBall<T, Exec>{{this->space}});
}

template <class T, class Exec>
double GroupBall<T, Exec>::value(const Element<T, Exec>& v) const {
  if (v.size() == 0) return 0;
  // The projection's own rounding must not put its result outside.
  const double slack = (8 + static_cast<double>(v.shape()[0])) * math::epsilon<real_t<T>>;
  const double longest = tenspace::max(lengths(v));
  return std::isnan(longest) ? longest : longest <= 1 + slack ? 0 : math::infinity<double>;
}

template <class T, class Exec>
void GroupBall<T, Exec>::prox(double /*step*/, const Element<T, Exec>& v,
                              const Element<T, Exec>& out) const {
  map_with_lengths(ScaleByLength<ClipToUnit<real_t<T>>>{}, v, out);
}

template <class T, class Exec>
Functional<GroupL1<T, Exec>> GroupBall<T, Exec>::conjugate() const {
  return functional(GroupL1<T, Exec>{{this->space}});
}

#define TENSPACE_INSTANTIATE(T, Exec) \
  template struct GroupL1<T, Exec>;   \
  template struct GroupBall<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
