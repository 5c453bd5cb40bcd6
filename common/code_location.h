/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef COMMON_CODE_LOCATION_H
#define COMMON_CODE_LOCATION_H

#include <stdint.h>

/* Either name may be "". With a module, the address is the one that objdump shows. */
struct tr_code_location {
    uint64_t address;
    char module[256], function[1024];
};

#endif
