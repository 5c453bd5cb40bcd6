# SPDX-License-Identifier: LGPL-2.1-or-later
# What trfilter's views of code need.

FILTER_LIBS += -lZydis
