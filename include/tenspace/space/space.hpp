#pragma once

#include <tenspace/space/element.hpp>
#include <tenspace/space/gather.hpp>
#include <tenspace/space/grid.hpp>
#include <tenspace/space/inner.hpp>
#include <tenspace/space/norm.hpp>
#include <tenspace/space/tensor_space.hpp>
#include <tenspace/space/weighting.hpp>
