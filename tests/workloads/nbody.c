/* Scalar floating point: bodies under gravity. Build with -O2 -fno-tree-vectorize -static, and -lm. */
#include <math.h>
#include <stdio.h>

#define NBODIES 16
#define NSTEPS 40000
#define INTERVAL 0.001
#define SOFTENING 0.01

static struct body {
    double x, y, z, vx, vy, vz, mass;
} bodies[NBODIES];

static void attract(struct body *a, struct body *b)
{
    double dx = b->x - a->x, dy = b->y - a->y, dz = b->z - a->z;
    double square = dx * dx + dy * dy + dz * dz + SOFTENING;
    double pull = INTERVAL / (square * sqrt(square));
    a->vx += dx * pull * b->mass;
    a->vy += dy * pull * b->mass;
    a->vz += dz * pull * b->mass;
    b->vx -= dx * pull * a->mass;
    b->vy -= dy * pull * a->mass;
    b->vz -= dz * pull * a->mass;
}

int main(void)
{
    for (int i = 0; i < NBODIES; i++)
        bodies[i] = (struct body){ i % 4, i / 4, i % 3 * 0.3, .mass = 1 + i * 0.1 };
    for (int step = 0; step < NSTEPS; step++) {
        for (int i = 0; i < NBODIES; i++)
            for (int j = i + 1; j < NBODIES; j++)
                attract(&bodies[i], &bodies[j]);
        for (struct body *body = bodies; body < bodies + NBODIES; body++) {
            body->x += INTERVAL * body->vx;
            body->y += INTERVAL * body->vy;
            body->z += INTERVAL * body->vz;
        }
    }
    printf("%.9f\n", bodies[0].x);
    return 0;
}
