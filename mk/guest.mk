# SPDX-License-Identifier: LGPL-2.1-or-later
FS_SOURCES = $(wildcard guest/fs/*.c)
