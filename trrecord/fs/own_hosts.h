/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The guest's /etc/hosts, which names the guest. It takes the place of the host's on the disk,
 * below a journal, so a bundle keeps whichever its run saw.
 */
#ifndef TRRECORD_FS_OWN_HOSTS_H
#define TRRECORD_FS_OWN_HOSTS_H

#define REC_OWN_HOSTS_DIR "/etc"
#define REC_OWN_HOSTS_NAME "hosts"
#define REC_OWN_HOSTS_PATH REC_OWN_HOSTS_DIR "/" REC_OWN_HOSTS_NAME

/* A new descriptor, always of the same file, or a negative errno. */
int rec_own_hosts_open(void);

#endif
