/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Everyday work, for the profile that guides the compiler when it builds Bochs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NWORDS 12000
#define SIDE 70

struct node {
    struct node *children[2];
    char word[16];
    long count;
};

static unsigned short table[1 << 16];
static double matrices[3][SIDE][SIDE];

static unsigned next_random(void)
{
    static unsigned long long state = 1;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (unsigned)(state >> 20);
}

static void count_word(struct node **at, const char *word)
{
    int order;
    while (*at && (order = strcmp(word, (*at)->word)) != 0)
        at = &(*at)->children[order > 0];
    if (!*at && (*at = calloc(1, sizeof **at)))
        snprintf((*at)->word, sizeof(*at)->word, "%s", word);
    if (*at)
        (*at)->count++;
}

static long fell_tree(struct node *node)
{
    if (!node)
        return 0;
    long sum = node->count + fell_tree(node->children[0]) + fell_tree(node->children[1]);
    free(node);
    return sum;
}

static unsigned count_repeats(void)
{
    static unsigned char bytes[1 << 18];
    unsigned repeats = 0, hash = 0;
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = 'a' + next_random() % 5;
        hash = (hash << 3 ^ bytes[i]) & 0xffff;
        for (size_t length = 0; length < table[hash] && length < i; length++, repeats++)
            if (bytes[table[hash] - length] != bytes[i - length])
                break;
        table[hash] = (unsigned short)i;
    }
    return repeats;
}

static double multiply(void)
{
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            matrices[0][i][j] = matrices[1][j][i] = (i - j) / 3.0;
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            for (int k = 0; k < SIDE; k++)
                matrices[2][i][j] += matrices[0][i][k] * matrices[1][k][j];
    return matrices[2][1][2];
}

int main(void)
{
    struct node *root = NULL;
    for (int i = 0; i < NWORDS; i++) {
        char word[16];
        snprintf(word, sizeof word, "%x", next_random() % NWORDS);
        count_word(&root, word);
    }
    printf("%ld %u %f\n", fell_tree(root), count_repeats(), multiply());
    return 0;
}
