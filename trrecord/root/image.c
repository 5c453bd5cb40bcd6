/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "image.h"

#include <fcntl.h>
#include <jansson.h>
#include <string.h>

#include "trrecord/fs/host.h"
#include "trrecord/fs/root.h"

#define MAX_JSON_NBYTES (16 << 20)
#define MAX_NESTED_INDEXES 4
#define MAX_LAYERS 1000

/* A name comes from the image, so it is kept within the folder. NULL unless it is a file. */
static char *find_file(const char *folder, const char *name, struct stat *status)
{
    g_autofree char *real = name ? rec_resolve_within(folder, name) : NULL;
    g_autofree char *path = real ? g_strconcat(folder, real, NULL) : NULL;
    return path && stat(path, status) == 0 && S_ISREG(status->st_mode) ? g_steal_pointer(&path)
                                                                       : NULL;
}

static json_t *load(const char *folder, const char *name)
{
    struct stat status;
    g_autofree char *path = find_file(folder, name, &status);
    return path && status.st_size <= MAX_JSON_NBYTES ? json_load_file(path, 0, NULL) : NULL;
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static char *blob_name(const json_t *descriptor)
{
    const char *digest = text_at(descriptor, "digest");
    return digest ? g_strdelimit(g_strconcat("blobs/", digest, NULL), ":", '/') : NULL;
}

static json_t *docker_layers(const json_t *manifest)
{
    return json_object_get(json_array_get(manifest, 0), "Layers");
}

bool rec_image_is_one(const char *folder)
{
    json_auto_t *manifest = load(folder, "manifest.json"), *layout = load(folder, "oci-layout");
    return docker_layers(manifest) || layout;
}

static bool matches_name(const char *path, const char *name)
{
    static const char folder[] = "blobs/sha256/";
    if (!g_str_has_prefix(name, folder))
        return true;
    REC_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    char sha256[65];
    return rec_host_hash(fd, sha256) == 0 && g_str_equal(sha256, name + strlen(folder));
}

static char *add_layer(const char *folder, const char *name, GPtrArray *layers)
{
    if (layers->len == MAX_LAYERS)
        return g_strdup("an image has at most " G_STRINGIFY(MAX_LAYERS) " layers");
    struct stat status;
    char *path = find_file(folder, name, &status);
    if (!path)
        return g_strdup_printf("the image lacks its layer %s", name ? name : "");
    g_ptr_array_add(layers, path);
    return matches_name(path, name) ? NULL
                                    : g_strdup_printf("the image's layer %s is damaged", name);
}

static char *count_problem(size_t nimages)
{
    if (nimages == 0)
        return g_strdup("it holds no image for linux/amd64");
    return nimages > 1 ? g_strdup_printf("it holds %zu images; save just one", nimages) : NULL;
}

static bool is_for_guest(const json_t *descriptor)
{
    const json_t *platform = json_object_get(descriptor, "platform");
    return !platform || (g_strcmp0(text_at(platform, "os"), "linux") == 0 &&
                         g_strcmp0(text_at(platform, "architecture"), "amd64") == 0);
}

/* An image with several tags is listed once for each. */
static char *choose(const json_t *descriptors, char **chosen)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(descriptors); i++) {
        const json_t *descriptor = json_array_get(descriptors, i);
        char *name = is_for_guest(descriptor) ? blob_name(descriptor) : NULL;
        if (name && !*chosen)
            *chosen = g_strdup(name);
        if (name)
            g_hash_table_add(names, name);
    }
    return count_problem(g_hash_table_size(names));
}

static char *find_oci_layers(const char *folder, const char *name, int depth, GPtrArray *layers)
{
    json_auto_t *document = depth <= MAX_NESTED_INDEXES ? load(folder, name) : NULL;
    const json_t *manifests = json_object_get(document, "manifests");
    const json_t *descriptors = json_object_get(document, "layers");
    if (!manifests && !descriptors)
        return g_strdup_printf("the image's %s is missing or damaged", name);
    g_autofree char *chosen = NULL;
    char *problem = manifests ? choose(manifests, &chosen) : NULL;
    if (manifests)
        return problem ? problem : find_oci_layers(folder, chosen, depth + 1, layers);
    for (size_t i = 0; !problem && i < json_array_size(descriptors); i++) {
        g_autofree char *layer = blob_name(json_array_get(descriptors, i));
        problem = add_layer(folder, layer, layers);
    }
    return problem;
}

char *rec_image_find_layers(const char *folder, GPtrArray *layers)
{
    json_auto_t *manifest = load(folder, "manifest.json");
    const json_t *names = docker_layers(manifest);
    char *problem = names ? count_problem(json_array_size(manifest))
                          : find_oci_layers(folder, "index.json", 0, layers);
    for (size_t i = 0; !problem && i < json_array_size(names); i++)
        problem = add_layer(folder, json_string_value(json_array_get(names, i)), layers);
    return problem || layers->len ? problem : g_strdup("the image has no layers");
}
