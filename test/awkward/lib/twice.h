#pragma once
#include "unit.h"

static int twice(int x)
{
    return 2 * UNIT * x;
}
