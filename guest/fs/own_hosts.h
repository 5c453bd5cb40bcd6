/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The guest's /etc/hosts, which names the guest. It takes the place of the host's on the disk,
 * below a journal, so a bundle keeps whichever its run saw.
 */
#ifndef TR_FS_OWN_HOSTS_H
#define TR_FS_OWN_HOSTS_H

#define TR_OWN_HOSTS_DIR "/etc"
#define TR_OWN_HOSTS_NAME "hosts"
#define TR_OWN_HOSTS_PATH TR_OWN_HOSTS_DIR "/" TR_OWN_HOSTS_NAME

/* A new descriptor, always of the same file, or a negative errno. */
int tr_own_hosts_open(void);

#endif
