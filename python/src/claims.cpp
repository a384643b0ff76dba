#include "claims.hpp"

#include "binding.hpp"

namespace tenspace::python {
namespace {

struct Claim {
  std::optional<Function> function;
};

int visit_claimed(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  if (!nb::inst_ready(self)) return 0;
  if (const auto& function = nb::inst_ptr<Claim>(self)->function) Py_VISIT(function->object());
  return 0;
}

bool has_ever_claimed = false;

void collect_claims(nb::handle value, nb::set& claims) {
  if (nb::isinstance<Operator>(value) || nb::isinstance<Functional>(value)) {
    for (const nb::handle claim : nb::getattr(value, "_claims", nb::tuple())) claims.add(claim);
    return;
  }
  const bool has_numbers =
      nb::hasattr(value, "dtype") && !nb::str(value.attr("dtype")).equal(nb::str("object"));
  if (PySequence_Check(value.ptr()) == 0 || has_numbers || nb::isinstance<nb::str>(value)) return;
  for (const nb::handle item : value) collect_claims(item, claims);
}

}  // namespace

void pass_claims(nb::handle result, std::vector<Function>& own, PyObject** arguments,
                 std::size_t count) {
  has_ever_claimed = has_ever_claimed || !own.empty();
  if (!has_ever_claimed) return;
  nb::set claims;
  for (const Function& function : std::exchange(own, {})) claims.add(Claim{function});
  for (PyObject* const argument : std::span(arguments, count)) {
    if (argument != nullptr) collect_claims(argument, claims);
  }
  result.attr("_claims") = claims;
}

void withdraw_claims(nb::handle owner) {
  nb::set claims;
  collect_claims(owner, claims);
  for (const nb::handle claim : claims) nb::cast<Claim&>(claim).function.reset();
}

void bind_claims(nb::module_& m) {
  static std::array<PyType_Slot, 2> slots{
      {{Py_tp_traverse, reinterpret_cast<void*>(visit_claimed)}, {0, nullptr}}};
  const nb::class_<Claim> claim(m, "_Claim", nb::type_slots(slots.data()));
}

}  // namespace tenspace::python
