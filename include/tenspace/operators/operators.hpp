#pragma once

#include <tenspace/operators/gradient.hpp>
#include <tenspace/operators/linear_operator.hpp>
#include <tenspace/operators/local.hpp>
#include <tenspace/operators/matrix.hpp>
#include <tenspace/operators/operator_norm.hpp>
#include <tenspace/operators/user_operator.hpp>
