# SPDX-License-Identifier: LGPL-2.1-or-later
# The JNI example is linted against the JDK that its test uses.

JDK = $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac)))
TIDY_FLAGS += -isystem $(JDK)/include -isystem $(JDK)/include/linux
