/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "guest_memory.h"

#include <glib.h>
#include <string.h>

uint8_t *tb_guest_physical(uint64_t paddr, uint64_t nbytes)
{
    uint64_t ram_nbytes;
    uint8_t *ram = tb_emulator_ram(&ram_nbytes);
    return paddr <= ram_nbytes && nbytes <= ram_nbytes - paddr ? ram + paddr : NULL;
}

static bool copy(uint64_t vaddr, uint8_t *host, size_t nbytes, bool to_guest)
{
    if (vaddr + nbytes < vaddr)
        return false;
    while (nbytes) {
        size_t part = MIN(nbytes, TB_PAGE_NBYTES - vaddr % TB_PAGE_NBYTES);
        uint64_t paddr;
        uint8_t *guest =
            tb_emulator_translate(vaddr, &paddr) ? tb_guest_physical(paddr, part) : NULL;
        if (!guest)
            return false;
        if (to_guest)
            tb_emulator_page_changes(paddr);
        memcpy(to_guest ? guest : host, to_guest ? host : guest, part);
        vaddr += part;
        host += part;
        nbytes -= part;
    }
    return true;
}

bool tb_guest_read(uint64_t vaddr, void *data, size_t nbytes)
{
    return copy(vaddr, data, nbytes, false);
}

bool tb_guest_write(uint64_t vaddr, const void *data, size_t nbytes)
{
    return copy(vaddr, (uint8_t *)data, nbytes, true);
}
