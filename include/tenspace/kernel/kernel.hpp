#pragma once

#include <tenspace/kernel/reducer.hpp>
#include <tenspace/kernel/values.hpp>
