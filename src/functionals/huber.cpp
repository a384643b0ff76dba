#include <tenspace/functionals/huber.hpp>

namespace tenspace::detail {
namespace {

template <class T, class Exec>
auto lengths(const Radial<T, Exec>& radial, const Element<T, Exec>& v) {
  return radial.is_grouped ? euclidean_lengths<T, Exec>(
                                 v.local(), component_weights("huber", *structure_of(v.space())))
                           : euclidean_lengths<T, Exec>(expand_dims(v.local(), 0), {1});
}

template <class Real>
struct HuberOfLength {
  Real gamma;

  TENSPACE_INLINE Real operator()(Real size) const {
    return size < gamma ? size / gamma * size / 2 : size - gamma / 2;
  }
};

template <class Real>
struct ShrinkByLength {
  SoftThreshold<Real> factor;

  template <class T>
  TENSPACE_INLINE T operator()(const T& component, Real size) const {
    return factor(size) * component;
  }
};

/// Divides by the length, or by `floor` if that is more. Where both are 0 it gives 0.
template <class Real>
struct DivideByLength {
  Real floor;

  template <class T>
  TENSPACE_INLINE T operator()(const T& component, Real size) const {
    const Real divisor = size < floor ? floor : size;
    return divisor == 0 ? T(0) : math::divide(component, divisor);
  }
};

/// `out = function(v, |v|)`.
template <class F, class T, class Exec>
void map_with_lengths(const F& function, const Radial<T, Exec>& radial, const Element<T, Exec>& v,
                      const Element<T, Exec>& out) {
  store("huber", map(function, v.local(), lengths(radial, v)), out.local());
}

}  // namespace

template <class T, class Exec>
double Huber<T, Exec>::value(const Element<T, Exec>& v) const {
  const auto sizes = lengths(*this, v);
  store("huber", map(HuberOfLength<real_t<T>>{static_cast<real_t<T>>(this->gamma)}, sizes), sizes);
  const auto& all = *structure_of(this->space);
  return integral(this->is_grouped ? *all.component : all, sizes);
}

template <class T, class Exec>
void Huber<T, Exec>::prox(double step, const Element<T, Exec>& v,
                          const Element<T, Exec>& out) const {
  using Real = real_t<T>;
  map_with_lengths(ShrinkByLength<Real>{SoftThreshold<Real>::of(step, this->gamma)}, *this, v, out);
}

template <class T, class Exec>
void Huber<T, Exec>::gradient(const Element<T, Exec>& v, const Element<T, Exec>& out) const {
  map_with_lengths(DivideByLength<real_t<T>>{static_cast<real_t<T>>(this->gamma)}, *this, v, out);
}

template <class T, class Exec>
Functional<HuberDual<T, Exec>> Huber<T, Exec>::conjugate() const {
  return functional(HuberDual<T, Exec>{*this});
}

template <class T, class Exec>
double HuberDual<T, Exec>::value(const Element<T, Exec>& v) const {
  if (v.size() == 0) return 0;
  const double components = this->is_grouped ? static_cast<double>(v.shape()[0]) : 1;
  const auto sizes = lengths(*this, v);
  const double longest =
      largest_of_ranks("huber", partition_of(v), sizes.size() == 0 ? 0 : tenspace::max(sizes));
  const double outside =
      indicator(longest - (1 + slack<T> + components * math::epsilon<real_t<T>>));
  return outside != 0 || this->gamma == 0 ? outside
                                          : this->gamma / 2 * math::square(element_norm(v));
}

template <class T, class Exec>
void HuberDual<T, Exec>::prox(double step, const Element<T, Exec>& v,
                              const Element<T, Exec>& out) const {
  using Real = real_t<T>;
  map_with_lengths(DivideByLength<Real>{ClipToUnit<Real>::of(step, this->gamma).floor}, *this, v,
                   out);
}

template <class T, class Exec>
Functional<Huber<T, Exec>> HuberDual<T, Exec>::conjugate() const {
  return functional(Huber<T, Exec>{*this});
}

#define TENSPACE_INSTANTIATE(T, Exec) \
  template struct Huber<T, Exec>;     \
  template struct HuberDual<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
