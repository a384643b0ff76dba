#pragma once

#include <tenspace/array/assign.hpp>
#include <tenspace/array/complex_math.hpp>
#include <tenspace/array/components.hpp>
#include <tenspace/array/domain.hpp>
#include <tenspace/array/expression.hpp>
#include <tenspace/array/factories.hpp>
#include <tenspace/array/functions.hpp>
#include <tenspace/array/leaves.hpp>
#include <tenspace/array/real_math.hpp>
#include <tenspace/array/reductions.hpp>
#include <tenspace/array/tensor.hpp>
#include <tenspace/array/tie.hpp>
