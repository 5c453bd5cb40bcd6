/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/family.h"

const struct tr_family tr_code_family = { 0 };
