#include "depth/diagnose.h"

#include <stdlib.h>

enum {
    SAME_LEVELS = 2, /* of brightness: what converting a picture may change */
    FLAT_LEVELS = 8,
    DARK_LEVEL = 40,
    LIT_SHARE = 100, /* a picture with fewer than one such sample in so many is dark */
    NEAREST_SAMPLES = SAMPLES / 1000,

    MOST_COST = PROBE_BITS / 4,
    LEAD = PROBE_BITS / 12, /* by which a match beats its rival */
    FEWEST_MATCHES = 8,
    FEWEST_ON_A_SIDE = 16,
    FEWEST_NEAR_NEIGHBOURS = 2,

    /* In probes, to each side. */
    VOTING_COLUMNS = 4,
    VOTING_ROWS = 2,
    NEAR_REACH = 2,
};

#define MISALIGNED_PIXELS 1.25

/* Samples */

enum {
    BYTE_VALUES = 256
};

/* The bin that holds the `rank`th largest. `rank` becomes its rank there. */
static int find_bin(const int counts[BYTE_VALUES], int *rank)
{
    int bin = BYTE_VALUES - 1;
    for (; bin > 0 && counts[bin] < *rank; bin--)
        *rank -= counts[bin];
    return bin;
}

/* The `rank`th largest, found byte by byte, which is quicker than sorting. */
static double ranked_disparity(const Evidence *evidence, const int high_bytes[BYTE_VALUES],
                               int rank)
{
    const Sample *samples = evidence->findings->samples;
    const int high = find_bin(high_bytes, &rank);
    int low_bytes[BYTE_VALUES] = {0};
    for (int index = 0; index < SAMPLES; index++)
        if (samples[index].disparity / BYTE_VALUES == high)
            low_bytes[samples[index].disparity % BYTE_VALUES]++;
    const int stored = high * BYTE_VALUES + find_bin(low_bytes, &rank);
    return stored ? (double)stored / CVIS_DISPARITY_SCALE + evidence->min_disparity : NAN;
}

static void measure_disparities(const Evidence *evidence, CvisDepthReport *report)
{
    const Sample *samples = evidence->findings->samples;
    int high_bytes[BYTE_VALUES] = {0};
    int valid = 0;
    for (int index = 0; index < SAMPLES; index++) {
        high_bytes[samples[index].disparity / BYTE_VALUES]++;
        valid += samples[index].disparity != 0;
    }
    const int middle = valid / 2 + 1;
    report->valid_share = (double)valid / SAMPLES;
    report->median_disparity = ranked_disparity(evidence, high_bytes, middle);
    report->nearest_disparity =
        ranked_disparity(evidence, high_bytes, cvis_min(NEAREST_SAMPLES, middle));
}

typedef struct {
    int lit, darkest, brightest, changed, unlike_other;
} Look;

/* Cameras put 10 to 16 bits into GRAY16, and do not say how many. */
static int count_extra_bits(const Evidence *evidence)
{
    const Sample *samples = evidence->findings->samples;
    int used = 0;
    for (int index = 0; index < SAMPLES; index++)
        used |= samples[index].brightness[0] | samples[index].brightness[1];
    int extra = 0;
    while (used >> extra > UINT8_MAX)
        extra++;
    return extra;
}

static Look look_at(const Evidence *evidence, int eye, int extra_bits)
{
    Look look = {.darkest = UINT8_MAX};
    const Sample *samples = evidence->findings->samples;
    const Sample *earlier = evidence->earlier ? evidence->earlier : samples;
    for (int index = 0; index < SAMPLES; index++) {
        const uint16_t *brightness = samples[index].brightness;
        const int level = brightness[eye] >> evidence->wide[eye] * extra_bits;
        const int other = brightness[!eye] >> evidence->wide[!eye] * extra_bits;
        look.lit += level > DARK_LEVEL;
        look.darkest = cvis_min(look.darkest, level);
        look.brightest = cvis_max(look.brightest, level);
        look.changed += brightness[eye] != earlier[index].brightness[eye];
        look.unlike_other += abs(level - other) > SAME_LEVELS;
    }
    return look;
}

/* Returns whether there is such a fault, which makes any match between the eyes meaningless. */
static bool find_camera_fault(const Evidence *evidence, bool faults[CVIS_FAULT_COUNT])
{
    const int extra_bits = count_extra_bits(evidence);
    const Look looks[] = {look_at(evidence, 0, extra_bits), look_at(evidence, 1, extra_bits)};
    if (looks[0].unlike_other == 0 && looks[0].brightest - looks[0].darkest > FLAT_LEVELS)
        return faults[CVIS_FAULT_SAME_PICTURE] = true;
    for (int eye = 0; eye < 2; eye++)
        if (looks[eye].lit < SAMPLES / LIT_SHARE && looks[!eye].lit > SAMPLES / 4 &&
            looks[eye].unlike_other > SAMPLES / 2)
            return faults[CVIS_FAULT_LEFT_DARK + eye] = true;
    for (int eye = 0; eye < 2; eye++)
        if (looks[eye].changed == 0 && looks[!eye].changed > SAMPLES / 100)
            return faults[CVIS_FAULT_LEFT_FROZEN + eye] = true;
    return false;
}

/* Probes */

/* Of probes. `right` and `bottom` lie outside it. */
typedef struct {
    int left, top, right, bottom;
} Window;

static Window window_around(const SurveyShape *shape, int index, int columns, int rows)
{
    const div_t at = div(index, shape->columns);
    return (Window){cvis_max(at.rem - columns, 0), cvis_max(at.quot - rows, 0),
                    cvis_min(at.rem + columns + 1, shape->columns),
                    cvis_min(at.quot + rows + 1, shape->rows)};
}

/* For a probe that fits in one place, and against it if it fits in several. An upright edge fits
 * every row, and so says nothing. */
static int vote_of(const Probe *probe)
{
    if (probe->cost > MOST_COST || cvis_min(probe->cost_above, probe->cost_below) < probe->cost ||
        probe->cost_above + probe->cost_below < 2 * probe->cost + LEAD / 2)
        return 0;
    if (probe->rival_cost >= probe->cost + LEAD)
        return 1;
    return probe->rival_cost <= MOST_COST ? -1 : 0;
}

/* In a repeating pattern a few probes fit in one place only: by chance, or because the picture's
 * edge cuts their search short. The probes around them outvote those. */
static void find_matches(const SurveyShape *shape, const Probe *probes, bool *matched)
{
    int votes[MOST_PROBES] = {0};
    for (int index = 0; index < count_probes(shape); index++)
        votes[index] = vote_of(&probes[index]);
    for (int index = 0; index < count_probes(shape); index++) {
        if (votes[index] <= 0)
            continue;
        const Window voters = window_around(shape, index, VOTING_COLUMNS, VOTING_ROWS);
        int sum = 0;
        for (int y = voters.top; y < voters.bottom; y++)
            for (int x = voters.left; x < voters.right; x++)
                sum += votes[y * shape->columns + x];
        matched[index] = sum > 0;
    }
}

/* In the picture's pixels. Near a match, the square of the cost is a parabola. */
static double drop_of(const Evidence *evidence, const Probe *probe)
{
    const double above = (double)probe->cost_above * probe->cost_above;
    const double below = (double)probe->cost_below * probe->cost_below;
    const double curvature = above + below - 2.0 * probe->cost * probe->cost;
    return (probe->drop + (above - below) / (2 * curvature)) * evidence->shape.scale;
}

static int compare_doubles(const void *first, const void *second)
{
    const double a = *(const double *)first;
    const double b = *(const double *)second;
    return (a > b) - (a < b);
}

/* The mean of the middle half. Once there are enough matches, outvoted probes count too: most are
 * right, and the mean is steadier with them. */
static double typical_drop(const Evidence *evidence, const bool *matched, Window window, int fewest)
{
    double drops[MOST_PROBES];
    int count = 0;
    int matches = 0;
    for (int y = window.top; y < window.bottom; y++)
        for (int x = window.left; x < window.right; x++) {
            const int index = y * evidence->shape.columns + x;
            const Probe *probe = &evidence->findings->probes[index];
            matches += matched[index];
            if (vote_of(probe) > 0)
                drops[count++] = drop_of(evidence, probe);
        }
    if (matches < fewest)
        return NAN;
    qsort(drops, count, sizeof *drops, compare_doubles);
    const int outliers = count / 4;
    double sum = 0;
    for (int index = outliers; index < count - outliers; index++)
        sum += drops[index];
    return sum / (count - 2 * outliers);
}

/* A camera that has rolled or zoomed is right in the middle, and wrong at the sides. */
static void measure_misalignment(const Evidence *evidence, const bool *matched,
                                 CvisDepthReport *report)
{
    const int columns = evidence->shape.columns;
    const int rows = evidence->shape.rows;
    const Window whole = {0, 0, columns, rows};
    const Window sides[] = {
        {0, 0, columns / 3, rows},
        {columns - columns / 3, 0, columns, rows},
        {0, 0, columns, rows / 3},
        {0, rows - rows / 3, columns, rows},
    };
    report->misalignment = typical_drop(evidence, matched, whole, FEWEST_MATCHES);
    report->worst_misalignment = report->misalignment;
    for (size_t side = 0; side < sizeof sides / sizeof *sides; side++) {
        const double drop = typical_drop(evidence, matched, sides[side], FEWEST_ON_A_SIDE);
        if (fabs(drop) > fabs(report->worst_misalignment))
            report->worst_misalignment = drop;
    }
}

typedef struct {
    int sound, repeats;
} Tally;

/* The sound probes speak for this order of the eyes: they fit in one place, in range, not at
 * infinity, and on about one row. Eyes that went through each other's rectification may match too,
 * but not on their own. The left fifth has too short a search to tell a pattern's periods apart. */
static Tally tally_probes(const Evidence *evidence, const Probe *probes, int min_disparity)
{
    const SurveyShape *shape = &evidence->shape;
    Tally tally = {0};
    int at_drop[2 * PROBE_REACH + 1] = {0};
    for (int index = 0; index < count_probes(shape); index++) {
        const Probe *probe = &probes[index];
        const int vote = vote_of(probe);
        tally.repeats += vote < 0;
        at_drop[probe->drop + PROBE_REACH] +=
            vote > 0 && index % shape->columns >= shape->columns / 5 && probe->disparity != 0 &&
            probe->disparity * shape->scale >= min_disparity;
    }
    const int reach = evidence->warped ? 0 : PROBE_REACH - 1;
    for (int row = PROBE_REACH - reach; row <= PROBE_REACH + reach; row++)
        tally.sound = cvis_max(tally.sound, at_drop[row - 1] + at_drop[row] + at_drop[row + 1]);
    return tally;
}

static bool lies_beyond(const Evidence *evidence, const bool *matched, int index,
                        double misalignment, int margin)
{
    const Probe *probe = &evidence->findings->probes[index];
    const int scale = evidence->shape.scale;
    return matched[index] && fabs(probe->drop * scale - misalignment) <= 1.5 * scale &&
           (probe->disparity - margin) * scale >= evidence->min_disparity + evidence->disparities;
}

/* A repeated pattern misleads single probes; a real thing is found by neighbours that agree. They
 * need no margin for rounding. */
static int count_near_neighbours(const Evidence *evidence, const bool *matched, int index,
                                 double misalignment)
{
    const Probe *probes = evidence->findings->probes;
    const Window around = window_around(&evidence->shape, index, NEAR_REACH, NEAR_REACH);
    int count = 0;
    for (int y = around.top; y < around.bottom; y++)
        for (int x = around.left; x < around.right; x++) {
            const int other = y * evidence->shape.columns + x;
            count += other != index && lies_beyond(evidence, matched, other, misalignment, 0) &&
                     abs(probes[other].disparity - probes[index].disparity) <= PROBE_SIDE / 2;
        }
    return count;
}

static double find_too_near(const Evidence *evidence, const bool *matched, double misalignment)
{
    double nearest = NAN;
    for (int index = 0; index < count_probes(&evidence->shape); index++)
        if (lies_beyond(evidence, matched, index, misalignment, 1) &&
            count_near_neighbours(evidence, matched, index, misalignment) >= FEWEST_NEAR_NEIGHBOURS)
            nearest =
                fmax(nearest, evidence->findings->probes[index].disparity * evidence->shape.scale);
    return nearest;
}

bool diagnose(const Evidence *evidence, CvisDepthReport *report)
{
    *report = (CvisDepthReport){
        .misalignment = NAN, .worst_misalignment = NAN, .too_near_disparity = NAN};
    bool *faults = report->faults;
    measure_disparities(evidence, report);
    if (find_camera_fault(evidence, faults))
        return false;

    const Findings *findings = evidence->findings;
    const Tally given =
        tally_probes(evidence, findings->probes, cvis_min(evidence->min_disparity, 0));
    const bool plain = given.sound >= count_probes(&evidence->shape) / 10;
    if (evidence->has_exchanged_probes) {
        /* A repeating pattern gives a few stray matches either way round. */
        const int needed = cvis_max(FEWEST_MATCHES, cvis_max(2 * given.sound, given.repeats / 8));
        faults[CVIS_FAULT_SWAPPED] =
            tally_probes(evidence, findings->exchanged_probes, 0).sound >= needed;
    }
    /* Unless swapped eyes are ruled out, they may be the cause of all that follows. */
    if (faults[CVIS_FAULT_SWAPPED] || !(plain || evidence->has_exchanged_probes))
        return false;

    bool matched[MOST_PROBES] = {0};
    find_matches(&evidence->shape, findings->probes, matched);
    measure_misalignment(evidence, matched, report);
    report->too_near_disparity = find_too_near(evidence, matched, report->misalignment);
    faults[CVIS_FAULT_MISALIGNED] = fabs(report->worst_misalignment) > MISALIGNED_PIXELS;
    faults[CVIS_FAULT_TOO_NEAR] = !isnan(report->too_near_disparity);
    return plain;
}
