/* The CPU's stages against their definitions, written the slow way, on random planes. */
#include "stereo/stages.h"
#include "core/memory.h"
#include "stereo/blanks.h"
#include "stereo/scratch.h"
#include "support/images.h"

enum {
    WIDTH = 70,
    HEIGHT = 45,
    RANGE = 21
};

typedef struct {
    StereoJob job;
    void *scratch;
    GRand *random;
    uint8_t costs[HEIGHT][WIDTH][RANGE]; /* as the volume starts */
} Fixture;

static uint8_t *stored(const StereoJob *job, int x, int y)
{
    return stereo_line(job, STEREO_ROWS, y).costs + (ptrdiff_t)x * job->depth;
}

static void set_up(Fixture *fixture, const void *unused)
{
    StereoJob *job = &fixture->job;
    *job = (StereoJob){.params = cvis_stereo_params(CVIS_STEREO_QUALITY),
                       .width = WIDTH,
                       .image_height = HEIGHT,
                       .threads = 2};
    job->params.disparities = RANGE;
    job->params.aggregation_passes = 1;
    job->params.arm_far_threshold = 8;
    size_t bytes = 0;
    assert_ok(stereo_alloc_scratch(job, CVIS_MEMORY_HOST, &fixture->scratch, &bytes));
    GRand *random = fixture->random = g_rand_new_with_seed(5);
    for (int pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
        const int x = pixel % WIDTH;
        const int y = pixel / WIDTH;
        for (int d = 0; d < RANGE; d++)
            stored(job, x, y)[d] = fixture->costs[y][x][d] =
                (uint8_t)g_rand_int_range(random, 0, 200);
        for (int eye = 0; eye < 2; eye++)
            job->colours[eye][stereo_index(job, x, y)] = stereo_colour(
                g_rand_int_range(random, 0, 10), 0, g_rand_int_range(random, 0, 12) ? 0 : 30);
    }
    assert_ok(stereo_pixels_cpu(job, STEREO_PREPARE, WIDTH, HEIGHT, NULL));
}

static void tear_down(Fixture *fixture, const void *unused)
{
    cvis_free(CVIS_MEMORY_HOST, fixture->scratch);
    g_rand_free(fixture->random);
}

static double region_mean(const Fixture *fixture, int x, int y, int d)
{
    const StereoJob *job = &fixture->job;
    const StereoArms column = job->arms[STEREO_COLUMNS][stereo_index(job, x, y)];
    double sum = 0;
    int count = 0;
    for (int v = y - column.before; v <= y + column.after; v++) {
        const StereoArms row = job->arms[STEREO_ROWS][stereo_index(job, x, v)];
        for (int u = x - row.before; u <= x + row.after; u++, count++)
            sum += fixture->costs[v][u][d];
    }
    return sum / count;
}

static void test_aggregation(Fixture *fixture, const void *unused)
{
    const StereoJob *job = &fixture->job;
    assert_ok(stereo_pixels_cpu(job, STEREO_FIND_AREAS, WIDTH, HEIGHT, NULL));
    assert_ok(stereo_average_cpu(job, (StereoAveraging){.axis = STEREO_ROWS}, NULL));
    assert_ok(stereo_average_cpu(job, (StereoAveraging){STEREO_COLUMNS, .second = true}, NULL));
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int d = 0; d < RANGE; d++)
                g_assert_cmpfloat_with_epsilon(stored(job, x, y)[d], region_mean(fixture, x, y, d),
                                               1.001);
}

/* Of going from disparity `from` above a pixel to `to` at it; `at` is the one on the path's head.
 */
static int penalty(const StereoJob *job, int x, int y, int from, int to, int at)
{
    const StereoPenalties halves = stereo_penalties(
        &job->params, STEREO_COLUMNS, job->edges[STEREO_COLUMNS][stereo_index(job, x, y)]);
    const uint32_t *right = job->colours[STEREO_RIGHT] + stereo_index(job, x - at, y);
    const bool edge = x >= at && stereo_colour_distance(*right, right[-job->pitch]) >=
                                     job->params.right_edge_threshold;
    int least = from == to ? 0 : halves.jump;
    if (abs(to - from) == 1)
        least = MIN(least, to > from ? halves.rise : halves.fall);
    return edge ? least : 2 * least;
}

/* Adds what it costs, over the least, to arrive at each disparity of a column from one end. */
static void add_path(const Fixture *fixture, int x, bool downwards, int sums[HEIGHT][RANGE])
{
    int arrival[RANGE] = {0};
    for (int step = 1; step < HEIGHT; step++) {
        const int y = downwards ? step : HEIGHT - 1 - step;
        const int last = downwards ? y - 1 : y + 1;
        int path[RANGE];
        int least = INT_MAX;
        for (int d = 0; d < RANGE; d++) {
            path[d] = arrival[d] + fixture->costs[last][x][d];
            least = MIN(least, path[d]);
        }
        for (int d = 0; d < RANGE; d++) {
            arrival[d] = INT_MAX;
            for (int other = 0; other < RANGE; other++) {
                const int change = downwards ? penalty(&fixture->job, x, y, other, d, d)
                                             : penalty(&fixture->job, x, last, d, other, d);
                arrival[d] = MIN(arrival[d], path[other] - least + change);
            }
            sums[y][d] += arrival[d];
        }
    }
}

static void assert_winner(StereoWinner winner, const int *arrivals, const uint8_t *costs)
{
    g_assert_cmpint(winner.cost, ==, arrivals[winner.disparity] + costs[winner.disparity]);
    int rival = INT_MAX;
    for (int d = 0; d < RANGE; d++) {
        const int sum = arrivals[d] + costs[d];
        g_assert_cmpint(sum, >=, winner.cost + (d < winner.disparity));
        if (abs(d - winner.disparity) > 1)
            rival = MIN(rival, sum);
    }
    g_assert_cmpint(winner.rival_cost, ==, rival);
}

static void test_paths(Fixture *fixture, const void *unused)
{
    const StereoJob *job = &fixture->job;
    assert_ok(stereo_pixels_cpu(job, STEREO_FIND_RIGHT_EDGES, job->depth + WIDTH, HEIGHT, NULL));
    assert_ok(stereo_sweep_columns_cpu(job, NULL));
    for (int x = 0; x < WIDTH; x++) {
        int sums[HEIGHT][RANGE] = {0};
        add_path(fixture, x, true, sums);
        add_path(fixture, x, false, sums);
        for (int y = 0; y < HEIGHT; y++)
            assert_winner(job->winners[stereo_index(job, x, y)], sums[y], fixture->costs[y][x]);
    }
}

static bool reaches_evidence(const StereoJob *job, int index, int step)
{
    for (; !stereo_is_evidence(job, index); index += step)
        if (!stereo_linked(job->disparities[index], job->disparities[index + step]))
            return false;
    return true;
}

static void test_enclosure(Fixture *fixture, const void *unused)
{
    const StereoJob *job = &fixture->job;
    for (int pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
        const int index = stereo_index(job, pixel % WIDTH, pixel / WIDTH);
        job->disparities[index] = g_rand_int_range(fixture->random, 0, 40) ? 500 : 900;
        job->agreement[1][index] = g_rand_int_range(fixture->random, 0, 150) ? 0 : 100;
    }
    assert_ok(stereo_find_runs_cpu(job, NULL));
    assert_ok(stereo_pixels_cpu(job, STEREO_ENCLOSE, WIDTH, 2, NULL));
    int blank = 0;
    for (int pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
        const int index = stereo_index(job, pixel % WIDTH, pixel / WIDTH);
        const bool enclosed =
            (reaches_evidence(job, index, -1) && reaches_evidence(job, index, 1)) ||
            (reaches_evidence(job, index, -job->pitch) && reaches_evidence(job, index, job->pitch));
        g_assert_true(stereo_is_blank(job, pixel % WIDTH, pixel / WIDTH) != enclosed);
        blank += !enclosed;
    }
    g_assert_cmpint(blank, >, WIDTH * HEIGHT / 10);
}

static void test_edge_adjustment(Fixture *fixture, const void *unused)
{
    const StereoJob *job = &fixture->job;
    for (int pixel = 0; pixel < WIDTH * HEIGHT; pixel++)
        job->disparities[stereo_index(job, pixel % WIDTH, pixel / WIDTH)] =
            (pixel % WIDTH < 30 ? 4 : 15) * CVIS_DISPARITY_SCALE;
    assert_ok(stereo_pixels_cpu(job, STEREO_ADJUST_EDGES, WIDTH, HEIGHT, NULL));
    for (int pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
        const int x = pixel % WIDTH;
        const uint8_t *costs = fixture->costs[pixel / WIDTH][x];
        const int own = x < 30 ? 4 : 15;
        const int other = 19 - own;
        const bool changes = (x == 29 || x == 30) && costs[other] < costs[own];
        g_assert_cmpint(job->filtered[stereo_index(job, x, pixel / WIDTH)] / CVIS_DISPARITY_SCALE,
                        ==, changes ? other : own);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/stereo/stages/aggregation", Fixture, NULL, set_up, test_aggregation, tear_down);
    g_test_add("/stereo/stages/paths", Fixture, NULL, set_up, test_paths, tear_down);
    g_test_add("/stereo/stages/enclosure", Fixture, NULL, set_up, test_enclosure, tear_down);
    g_test_add("/stereo/stages/edge-adjustment", Fixture, NULL, set_up, test_edge_adjustment,
               tear_down);
    return g_test_run();
}
