/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "root.h"

#include <string.h>

static char *root_folder;
static char **root_mounts;

void rec_root_use(const char *folder, const char *const *mounts)
{
    g_free(root_folder);
    g_strfreev(root_mounts);
    root_folder = g_strdup(folder);
    root_mounts = g_strdupv((char **)mounts);
}

const char *rec_path_below(const char *dir, const char *path)
{
    size_t nbytes = dir[1] ? strlen(dir) : 0;
    bool is_below = strncmp(dir, path, nbytes) == 0 && (!path[nbytes] || path[nbytes] == '/');
    return is_below ? path + nbytes : NULL;
}

const char *rec_root_folder_of(const char *path)
{
    for (char **mount = root_mounts; root_folder && *mount; mount++)
        if (rec_path_below(*mount, path))
            return NULL;
    return root_folder;
}

bool rec_root_leads_to_mounts(const char *path, GPtrArray *names)
{
    bool leads = false;
    for (char **mount = root_mounts; rec_root_folder_of(path) && *mount; mount++) {
        const char *rest = rec_path_below(path, *mount);
        leads |= rest != NULL;
        if (rest && names)
            g_ptr_array_add(names, g_strndup(rest + 1, strcspn(rest + 1, "/")));
    }
    return leads;
}

mode_t rec_root_mode(mode_t mode)
{
    if (S_ISDIR(mode))
        return S_IFDIR | S_IRWXU | (mode & (S_ISVTX | ACCESSPERMS));
    if (S_ISREG(mode))
        return S_IFREG | S_IRUSR | (mode & ACCESSPERMS);
    return S_ISLNK(mode) ? S_IFLNK | ACCESSPERMS : 0;
}

/* `within` is NULL for the guest's view. */
static char *link_target(const char *within, const char *path)
{
    if (!within && rec_root_leads_to_mounts(path, NULL))
        return NULL;
    const char *folder = within ? within : rec_root_folder_of(path);
    g_autofree char *on_host = g_strconcat(folder ? folder : "", path, NULL);
    return g_file_read_link(on_host, NULL);
}

static bool follow(const char *within, GString *real, const char *path, unsigned *nsymlinks)
{
    g_auto(GStrv) names = g_strsplit(path, "/", 0);
    if (*path == '/')
        g_string_truncate(real, 0);
    for (char **name = names; *name; name++) {
        size_t dir_nbytes = real->len;
        if (g_str_equal(*name, "..") && real->len)
            g_string_truncate(real, strrchr(real->str, '/') - real->str);
        if (!**name || g_str_equal(*name, ".") || g_str_equal(*name, ".."))
            continue;
        g_string_append(g_string_append_c(real, '/'), *name);
        g_autofree char *target = link_target(within, real->str);
        if (target && (++*nsymlinks > REC_MAX_SYMLINKS ||
                       !follow(within, g_string_truncate(real, dir_nbytes), target, nsymlinks)))
            return false;
    }
    return true;
}

static char *resolve(const char *within, const char *start, const char *path)
{
    g_autoptr(GString) real = g_string_new(start);
    unsigned nsymlinks = 0;
    return follow(within, real, path, &nsymlinks) ? g_strdup(real->len ? real->str : "/") : NULL;
}

char *rec_resolve_within(const char *folder, const char *path)
{
    return resolve(folder, "", path);
}

char *rec_root_resolve(const char *path)
{
    return resolve(NULL, root_folder ? root_mounts[0] : "", path);
}

char *rec_root_host_path(const char *path)
{
    if (!root_folder)
        return g_strdup(path);
    g_autofree char *real = rec_root_resolve(path);
    const char *folder = real ? rec_root_folder_of(real) : NULL;
    return g_strconcat(folder ? folder : "", real, NULL);
}
