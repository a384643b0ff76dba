#pragma once

#include <tenspace/functionals/derived.hpp>
#include <tenspace/functionals/functional.hpp>
#include <tenspace/functionals/group_l1.hpp>
#include <tenspace/functionals/l2_squared.hpp>
#include <tenspace/functionals/local.hpp>
#include <tenspace/functionals/pointwise.hpp>
