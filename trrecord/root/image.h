/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A container image in a folder: as `docker save` writes it, or in the OCI layout. */
#ifndef TRRECORD_ROOT_IMAGE_H
#define TRRECORD_ROOT_IMAGE_H

#include <glib.h>
#include <stdbool.h>

bool rec_image_is_one(const char *folder);
/* Adds the layers' paths, the lowest first. Returns NULL, or a message that the caller frees. */
char *rec_image_find_layers(const char *folder, GPtrArray *layers);

#endif
