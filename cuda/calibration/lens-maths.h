/* The body of lens.h, which includes it once for each precision.
 *
 * Functions take the lens's kind as an argument so that a kernel can pass a constant and lose the
 * branches. Everyone else passes lens->kind. */

#define real CVIS_REAL
#define Lens CVIS_REAL_LENS
#define F CVIS_REAL_NAME

typedef struct {
    CvisLensKind kind;
    real fx, fy, cx, cy, skew;
    real k[6], p[2], s[4];
    real tilt[9], untilt[9];
    /* Past this angle from the axis, the model folds back over the picture or faces backwards. */
    real max_angle;
    real max_radius_squared; /* tan(max_angle) squared; not for a fisheye */
} Lens;

CVIS_INLINE void F(cvis_lens_homography)(const real *h, real *x, real *y)
{
    const real w = 1 / (h[6] * *x + h[7] * *y + h[8]);
    const real u = (h[0] * *x + h[1] * *y + h[2]) * w;
    *y = (h[3] * *x + h[4] * *y + h[5]) * w;
    *x = u;
}

/* Moves a point of the plane z = 1 as the radial, tangential and thin prism terms do. */
CVIS_INLINE void F(cvis_lens_bend)(CvisLensKind kind, const Lens *lens, real x, real y, real *u,
                                   real *v)
{
    const real *k = lens->k;
    const real r2 = x * x + y * y;
    real gain = 1 + r2 * (k[0] + r2 * (k[1] + r2 * k[2]));
    if (kind >= CVIS_LENS_KIND_RATIONAL)
        gain /= 1 + r2 * (k[3] + r2 * (k[4] + r2 * k[5]));
    gain += 2 * (lens->p[0] * y + lens->p[1] * x);
    *u = x * gain + lens->p[1] * r2;
    *v = y * gain + lens->p[0] * r2;
    if (kind == CVIS_LENS_KIND_TILTED) {
        *u += r2 * (lens->s[0] + r2 * lens->s[1]);
        *v += r2 * (lens->s[2] + r2 * lens->s[3]);
    }
}

/* A fisheye's distance from the principal point, in focal lengths. */
CVIS_INLINE real F(cvis_lens_fisheye_radius)(const Lens *lens, real angle)
{
    const real *k = lens->k;
    const real a2 = angle * angle;
    return angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
}

/* The pixel (u, v) that a ray of any length meets. False where the lens does not see the ray; the
 * pixel is then meaningless and may be NaN. */
CVIS_INLINE bool F(cvis_lens_project)(CvisLensKind kind, const Lens *lens, real x, real y, real z,
                                      real *u, real *v)
{
    bool seen = z > 0;
    if (kind == CVIS_LENS_KIND_FISHEYE) {
        const real r = F(sqrt)(x * x + y * y);
        const real angle = F(atan2)(r, z);
        const real gain = r > 0 ? F(cvis_lens_fisheye_radius)(lens, angle) / r : 0;
        seen = angle <= lens->max_angle && (seen || r > 0);
        x *= gain;
        y *= gain;
    } else {
        const real w = 1 / z;
        x *= w;
        y *= w;
        if (kind != CVIS_LENS_KIND_PINHOLE) {
            seen = seen && x * x + y * y <= lens->max_radius_squared;
            F(cvis_lens_bend)(kind, lens, x, y, &x, &y);
        }
        if (kind == CVIS_LENS_KIND_TILTED) {
            seen = seen && lens->tilt[6] * x + lens->tilt[7] * y + lens->tilt[8] > 0;
            F(cvis_lens_homography)(lens->tilt, &x, &y);
        }
    }
    *u = lens->fx * x + lens->skew * y + lens->cx;
    *v = lens->fy * y + lens->cy;
    return seen;
}

/* Newton's step from (x, y) for a cvis_lens_bend() that is (du, dv) short of its target. */
CVIS_INLINE void F(cvis_lens_bend_step)(const Lens *lens, real x, real y, real du, real dv,
                                        real *dx, real *dy)
{
    const real *k = lens->k;
    const real r2 = x * x + y * y;
    const real below = 1 / (1 + r2 * (k[3] + r2 * (k[4] + r2 * k[5])));
    const real radial = (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[2]))) * below;
    const real slope = below * (k[0] + r2 * (2 * k[1] + 3 * r2 * k[2]) -
                                radial * (k[3] + r2 * (2 * k[4] + 3 * r2 * k[5])));
    const real gain = radial + 2 * (lens->p[0] * y + lens->p[1] * x);
    const real gain_x = 2 * (x * slope + lens->p[1]);
    const real gain_y = 2 * (y * slope + lens->p[0]);
    const real shift_u = 2 * (lens->p[1] + lens->s[0] + 2 * r2 * lens->s[1]);
    const real shift_v = 2 * (lens->p[0] + lens->s[2] + 2 * r2 * lens->s[3]);
    const real ux = gain + x * (gain_x + shift_u);
    const real uy = x * gain_y + y * shift_u;
    const real vx = y * gain_x + x * shift_v;
    const real vy = gain + y * (gain_y + shift_v);
    const real scale = 1 / (ux * vy - uy * vx);
    *dx = (vy * du - uy * dv) * scale;
    *dy = (ux * dv - vx * du) * scale;
}

/* Inverts cvis_lens_bend() from the centre outwards. A step that crosses the fold or gets no nearer
 * is halved. */
CVIS_INLINE bool F(cvis_lens_unbend)(CvisLensKind kind, const Lens *lens, real u, real v, real *x,
                                     real *y)
{
    real miss = u * u + v * v;
    const real enough = CVIS_REAL_TOLERANCE * CVIS_REAL_TOLERANCE * (1 + miss);
    real dx = u;
    real dy = v;
    *x = *y = 0;
    for (int i = 0; i < 48 && miss > enough; i++) {
        const real next_x = *x + dx;
        const real next_y = *y + dy;
        real du;
        real dv;
        F(cvis_lens_bend)(kind, lens, next_x, next_y, &du, &dv);
        du = u - du;
        dv = v - dv;
        if (next_x * next_x + next_y * next_y <= lens->max_radius_squared &&
            du * du + dv * dv < miss) {
            *x = next_x;
            *y = next_y;
            miss = du * du + dv * dv;
            F(cvis_lens_bend_step)(lens, next_x, next_y, du, dv, &dx, &dy);
        } else {
            dx /= 2;
            dy /= 2;
        }
    }
    return miss <= 100 * enough;
}

/* Inverts cvis_lens_fisheye_radius() by Newton's method, kept inside a shrinking bracket. */
CVIS_INLINE real F(cvis_lens_fisheye_angle)(const Lens *lens, real radius)
{
    const real *k = lens->k;
    real low = 0;
    real high = lens->max_angle;
    real angle = radius < high ? radius : high / 2;
    for (int i = 0; i < 48; i++) {
        const real miss = F(cvis_lens_fisheye_radius)(lens, angle) - radius;
        if (F(fabs)(miss) <= CVIS_REAL_TOLERANCE)
            break;
        low = miss < 0 ? angle : low;
        high = miss < 0 ? high : angle;
        const real a2 = angle * angle;
        angle -= miss / (1 + a2 * (3 * k[0] + a2 * (5 * k[1] + a2 * (7 * k[2] + a2 * 9 * k[3]))));
        angle = angle > low && angle < high ? angle : (low + high) / 2;
    }
    return angle;
}

/* The ray of pixel (u, v): of length 1 for a fisheye, else with z = 1. False where no ray that the
 * lens sees meets the pixel. */
CVIS_INLINE bool F(cvis_lens_unproject)(CvisLensKind kind, const Lens *lens, real u, real v,
                                        real *x, real *y, real *z)
{
    v = (v - lens->cy) / lens->fy;
    u = (u - lens->cx - lens->skew * v) / lens->fx;
    *x = u;
    *y = v;
    *z = 1;
    if (kind == CVIS_LENS_KIND_PINHOLE)
        return true;
    if (kind == CVIS_LENS_KIND_FISHEYE) {
        const real radius = F(sqrt)(u * u + v * v);
        if (!(radius <= F(cvis_lens_fisheye_radius)(lens, lens->max_angle)))
            return false;
        const real angle = F(cvis_lens_fisheye_angle)(lens, radius);
        const real gain = radius > 0 ? F(sin)(angle) / radius : 0;
        *x = u * gain;
        *y = v * gain;
        *z = F(cos)(angle);
        return true;
    }
    if (kind == CVIS_LENS_KIND_TILTED)
        F(cvis_lens_homography)(lens->untilt, &u, &v);
    return F(cvis_lens_unbend)(kind, lens, u, v, x, y);
}

#undef real
#undef Lens
#undef F
#undef CVIS_REAL
#undef CVIS_REAL_LENS
#undef CVIS_REAL_NAME
#undef CVIS_REAL_TOLERANCE
