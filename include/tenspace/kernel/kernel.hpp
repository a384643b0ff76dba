#pragma once

#include <tenspace/kernel/grid_point.hpp>
#include <tenspace/kernel/locator.hpp>
#include <tenspace/kernel/map.hpp>
#include <tenspace/kernel/point.hpp>
#include <tenspace/kernel/reduce.hpp>
#include <tenspace/kernel/source.hpp>
#include <tenspace/kernel/stencil.hpp>
#include <tenspace/kernel/traversal.hpp>
#include <tenspace/kernel/values.hpp>
