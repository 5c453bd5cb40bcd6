/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Each unit is shown to libdw as a .dwo file of its own: headers in memory, whose sections point
 * into the package. libdw cannot be told of the skeleton, so the program's addresses and ranges are
 * shown as further sections. The index is that of DWARF 5, section 7.3.5, or GNU's version 2.
 */
#include "dwarf_package.h"

#include <dwarf.h>
#include <string.h>

#define INDEX_HEADER_NBYTES 16
#define RANGE_LISTS_HEADER_NBYTES 12
/* To dwarf_ranges(), offsets 0 and 1 are not offsets. */
#define RANGES_PADDING 16

enum part { INFO, ABBREV, STR_OFFSETS, RNGLISTS, STR, ADDR, RANGES, NPARTS };

static const struct {
    char name[32];
    uint32_t column; /* its DW_SECT number, or 0 if all units share it */
} parts[NPARTS] = {
    [INFO] = { ".debug_info.dwo", 1 },
    [ABBREV] = { ".debug_abbrev.dwo", 3 },
    [STR_OFFSETS] = { ".debug_str_offsets.dwo", 6 },
    [RNGLISTS] = { ".debug_rnglists.dwo", 8 },
    [STR] = { ".debug_str.dwo" },
    [ADDR] = { ".debug_addr.dwo" },
    [RANGES] = { ".debug_ranges.dwo" },
};

struct tf_dwarf_package {
    char *path;
    struct tf_sections *file;
    struct tf_bytes index, whole[NPARTS];
    GPtrArray *units;
};

struct image {
    Elf64_Ehdr header;
    Elf64_Shdr null, of_names, sections[NPARTS];
    char names[NPARTS][sizeof parts->name];
};

/* 0 beyond the end. */
static uint32_t word_at(struct tf_bytes bytes, uint64_t offset)
{
    uint32_t word = 0;
    if (offset < bytes.nbytes && bytes.nbytes - offset >= sizeof word)
        memcpy(&word, bytes.start + offset, sizeof word);
    return GUINT32_FROM_LE(word);
}

static struct tf_bytes slice(struct tf_bytes bytes, uint64_t offset, uint64_t nbytes)
{
    if (offset >= bytes.nbytes)
        return (struct tf_bytes){ 0 };
    return (struct tf_bytes){ bytes.start + offset, MIN(nbytes, bytes.nbytes - offset) };
}

static void free_unit(void *data)
{
    struct tf_packaged_unit *unit = data;
    dwarf_end(unit->dwarf);
    elf_end(unit->elf);
    tf_sections_free(unit->loose);
    g_free(unit->image);
    g_free(unit);
}

/* Beside the program: p.dwp for p, and for its debug file p.debug too. */
static char *path_beside(const char *path)
{
    g_autofree char *own = g_strconcat(path, ".dwp", NULL);
    if (g_file_test(own, G_FILE_TEST_EXISTS) || !g_str_has_suffix(path, ".debug"))
        return g_steal_pointer(&own);
    return g_strdup_printf("%.*s.dwp", (int)(strlen(path) - strlen(".debug")), path);
}

struct tf_dwarf_package *tf_dwarf_package_open(const char *path, const struct tf_sections *program)
{
    struct tf_dwarf_package *package = g_new0(struct tf_dwarf_package, 1);
    package->path = path_beside(path);
    package->file = tf_sections_open(package->path);
    package->units = g_ptr_array_new_with_free_func(free_unit);
    package->index = tf_sections_find(package->file, ".debug_cu_index");
    for (enum part part = INFO; part <= STR; part++)
        package->whole[part] = tf_sections_find(package->file, parts[part].name);
    package->whole[ADDR] = tf_sections_find(program, ".debug_addr");

    struct tf_bytes ranges = tf_sections_find(program, ".debug_ranges");
    uint8_t *padded = g_malloc0(RANGES_PADDING + ranges.nbytes);
    if (ranges.nbytes)
        memcpy(padded + RANGES_PADDING, ranges.start, ranges.nbytes);
    package->whole[RANGES] = (struct tf_bytes){ padded, RANGES_PADDING + ranges.nbytes };
    return package;
}

void tf_dwarf_package_free(struct tf_dwarf_package *package)
{
    if (!package)
        return;
    g_ptr_array_unref(package->units);
    g_free((void *)package->whole[RANGES].start);
    tf_sections_free(package->file);
    g_free(package->path);
    g_free(package);
}

const char *tf_dwarf_package_path(const struct tf_dwarf_package *package)
{
    return package->path;
}

char *tf_split_unit_path(Dwarf_Die *skeleton)
{
    Dwarf_Attribute attribute;
    const char *directory = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &attribute));
    const char *name = dwarf_formstring(dwarf_attr(skeleton, DW_AT_dwo_name, &attribute));
    name = name ? name : dwarf_formstring(dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &attribute));
    name = name ? name : "a .dwo file";
    return g_build_filename(directory && !g_path_is_absolute(name) ? directory : "", name, NULL);
}

/* Fills in the unit's own share of each section that the index divides. */
static bool find_shares(const struct tf_dwarf_package *package, uint64_t id,
                        struct tf_bytes *shares)
{
    struct tf_bytes index = package->index;
    uint64_t ncolumns = word_at(index, 4), nunits = word_at(index, 8), nslots = word_at(index, 12);
    uint64_t rows = INDEX_HEADER_NBYTES + 8 * nslots, columns = rows + 4 * nslots, row = 0;
    if (columns + 4 * ncolumns > index.nbytes)
        return false;
    for (uint64_t slot = 0; slot < nslots && !row; slot++)
        if (word_at(index, INDEX_HEADER_NBYTES + 8 * slot) == (uint32_t)id &&
            word_at(index, INDEX_HEADER_NBYTES + 8 * slot + 4) == id >> 32)
            row = word_at(index, rows + 4 * slot);
    for (uint64_t column = 0; row && column < ncolumns; column++) {
        uint64_t cell = columns + 4 * (row * ncolumns + column);
        for (enum part part = INFO; part <= RNGLISTS; part++)
            if (word_at(index, columns + 4 * column) == parts[part].column)
                shares[part] = slice(package->whole[part], word_at(index, cell),
                                     word_at(index, cell + 4 * nunits * ncolumns));
    }
    return row != 0;
}

static struct image *new_image(void)
{
    struct image *image = g_new0(struct image, 1);
    image->header = (Elf64_Ehdr){
        .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
        .e_version = EV_CURRENT,
        .e_shoff = offsetof(struct image, null),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = 2 + NPARTS,
        .e_shstrndx = 1,
    };
    image->of_names = (Elf64_Shdr){ .sh_name = sizeof image->names - 1,
                                    .sh_type = SHT_STRTAB,
                                    .sh_offset = offsetof(struct image, names),
                                    .sh_size = sizeof image->names };
    for (enum part part = INFO; part < NPARTS; part++) {
        memcpy(image->names[part], parts[part].name, sizeof parts->name);
        image->sections[part] = (Elf64_Shdr){ .sh_name = part * sizeof parts->name,
                                              .sh_type = SHT_PROGBITS,
                                              .sh_size = 1 };
    }
    return image;
}

/* Unlike dwarf_formudata(), it adds no base and checks no section. 0 when there is none. */
static Dwarf_Word offset_in(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_attr(die, name, &attribute) && attribute.form == DW_FORM_sec_offset
               ? word_at((struct tf_bytes){ attribute.valp, sizeof(uint32_t) }, 0)
               : 0;
}

/* libdw passes over a .dwo file that is compressed with zstd. A program may have thousands. */
static struct tf_sections *open_loose(Dwarf_Die *skeleton, struct tf_bytes *shares)
{
    g_autofree char *path = tf_split_unit_path(skeleton);
    struct tf_sections *file = tf_sections_open(path);
    for (enum part part = INFO; part <= STR; part++)
        shares[part] = tf_sections_find(file, parts[part].name);
    tf_sections_close_descriptor(file);
    return file;
}

static bool read_unit(struct tf_packaged_unit *unit, const struct tf_bytes *shares, uint64_t id)
{
    unit->image = new_image();
    unit->elf = elf_memory(unit->image, sizeof(struct image));
    for (enum part part = INFO; part < NPARTS; part++)
        tf_section_replace(elf_getscn(unit->elf, 2 + part), shares[part]);
    unit->dwarf = dwarf_begin_elf(unit->elf, DWARF_C_READ, NULL);
    uint64_t own_id;
    for (Dwarf_CU *cu = NULL;
         dwarf_get_units(unit->dwarf, cu, &cu, NULL, NULL, &unit->die, NULL) == 0;)
        if (dwarf_cu_info(cu, NULL, NULL, NULL, NULL, &own_id, NULL, NULL) == 0 && own_id == id)
            return true;
    return false;
}

const struct tf_packaged_unit *tf_dwarf_package_unit(struct tf_dwarf_package *package,
                                                     Dwarf_Die *skeleton)
{
    uint64_t id;
    uint8_t offset_nbytes;
    if (dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, &offset_nbytes) != 0 ||
        offset_nbytes != sizeof(uint32_t))
        return NULL;
    Dwarf_Word addr_base =
        offset_in(skeleton, DW_AT_addr_base) + offset_in(skeleton, DW_AT_GNU_addr_base);
    struct tf_bytes shares[NPARTS] = { [STR] = package->whole[STR],
                                       [ADDR] = slice(package->whole[ADDR], addr_base, SIZE_MAX),
                                       [RANGES] = package->whole[RANGES] };
    struct tf_packaged_unit *unit = g_new0(struct tf_packaged_unit, 1);
    g_ptr_array_add(package->units, unit);
    if (!find_shares(package, id, shares))
        unit->loose = open_loose(skeleton, shares);
    dwarf_lowpc(skeleton, &unit->base);
    unit->range_lists = shares[RNGLISTS];
    unit->ranges_base = offset_in(skeleton, DW_AT_GNU_ranges_base);
    return read_unit(unit, shares, id) ? unit : NULL;
}

ptrdiff_t tf_packaged_first_range(const struct tf_packaged_unit *unit, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    if (!dwarf_attr(die, DW_AT_ranges, &attribute))
        return 0;
    if (attribute.form == DW_FORM_rnglistx && dwarf_formudata(&attribute, &index) == 0)
        return RANGE_LISTS_HEADER_NBYTES +
               (ptrdiff_t)word_at(unit->range_lists, RANGE_LISTS_HEADER_NBYTES + 4 * index);
    return (ptrdiff_t)(offset_in(die, DW_AT_ranges) +
                       (unit->range_lists.nbytes ? 0 : RANGES_PADDING + unit->ranges_base));
}
