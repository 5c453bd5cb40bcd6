/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Keeps other people's text as text in GitHub's Markdown, by making it code. Backslashes would not
 * do: GitHub links @names, #123 and hashes after it has removed them.
 */
#ifndef FILTER_PRINT_MARKDOWN_H
#define FILTER_PRINT_MARKDOWN_H

/* For the caller to free: `text`, made printable, as a code span. Empty if `text` is. */
char *tf_markdown_code(const char *text);
/* The same for a table's cell, where a pipe has a meaning even in code. */
char *tf_markdown_cell(const char *text);
/* For the caller to free: whole lines as a fenced block. */
char *tf_markdown_block(const char *lines);

#endif
