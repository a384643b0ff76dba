#pragma once

#include <tenspace/math/complex.hpp>
#include <tenspace/math/complex_analytic.hpp>
#include <tenspace/math/integer.hpp>
#include <tenspace/math/real.hpp>
