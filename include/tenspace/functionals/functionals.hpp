#pragma once

#include <tenspace/functionals/combined.hpp>
#include <tenspace/functionals/constraints.hpp>
#include <tenspace/functionals/entropy.hpp>
#include <tenspace/functionals/epigraphs.hpp>
#include <tenspace/functionals/functional.hpp>
#include <tenspace/functionals/huber.hpp>
#include <tenspace/functionals/norms.hpp>
#include <tenspace/functionals/nuclear.hpp>
#include <tenspace/functionals/pointwise.hpp>
#include <tenspace/functionals/user_functional.hpp>
