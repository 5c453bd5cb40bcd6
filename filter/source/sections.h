/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What libelf and libdw cannot do with sections before elfutils 0.189 and 0.191. */
#ifndef FILTER_SOURCE_SECTIONS_H
#define FILTER_SOURCE_SECTIONS_H

#include <gelf.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct tf_bytes {
    const uint8_t *start;
    size_t nbytes;
};

/* An ELF file whose compressed sections read as if they were not. */
struct tf_sections {
    int fd;
    Elf *elf;
    GPtrArray *buffers;
    const char *damaged; /* the name of a section that could not be decompressed, or NULL */
};

/* Never NULL. `elf` is NULL if the file cannot be read. */
struct tf_sections *tf_sections_open(const char *path);
void tf_sections_free(struct tf_sections *sections);
/* What was found so far stays valid. */
void tf_sections_close_descriptor(struct tf_sections *sections);
/* Empty when there is no such section. */
struct tf_bytes tf_sections_find(const struct tf_sections *sections, const char *name);

/* Makes libelf give these bytes, which it borrows, for the section. */
void tf_section_replace(Elf_Scn *section, struct tf_bytes bytes);

#endif
