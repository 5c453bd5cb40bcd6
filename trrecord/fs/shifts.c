/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "shifts.h"

#include "common/search.h"

struct shift {
    int64_t offset, host_offset;
};

static const struct shift *shift_at(const GArray *shifts, unsigned index)
{
    return &g_array_index(shifts, struct shift, index);
}

static unsigned count_up_to(const GArray *shifts, int64_t offset)
{
    return TR_PARTITION_POINT(shifts ? shifts->len : 0, shift_at(shifts, middle)->offset <= offset);
}

int64_t rec_shifts_find(const GArray *shifts, int64_t offset, size_t *nbytes)
{
    if (!shifts)
        return offset;
    unsigned count = count_up_to(shifts, offset);
    if (nbytes && count < shifts->len)
        *nbytes = MIN(*nbytes, (size_t)(shift_at(shifts, count)->offset - offset));
    if (count == 0)
        return offset;
    const struct shift *shift = shift_at(shifts, count - 1);
    return shift->host_offset + MIN(offset - shift->offset, INT64_MAX - shift->host_offset);
}

void rec_shifts_add(GArray **shifts, int64_t offset, int64_t host_offset)
{
    if (rec_shifts_find(*shifts, offset, NULL) == host_offset)
        return;
    if (!*shifts)
        *shifts = g_array_new(false, false, sizeof(struct shift));
    g_array_append_vals(*shifts, &(struct shift){ offset, host_offset }, 1);
}

void rec_shifts_cut(GArray **shifts, int64_t offset)
{
    unsigned count = count_up_to(*shifts, offset - 1);
    if (count)
        g_array_set_size(*shifts, count);
    else
        g_clear_pointer(shifts, g_array_unref);
}
