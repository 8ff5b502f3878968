#include "common/settings.h"

#define FOR_EACH_FIELD_TYPE(apply)                                                                 \
    apply(G_TYPE_BOOLEAN, bool, boolean);                                                          \
    apply(G_TYPE_INT, int, int);                                                                   \
    apply(G_TYPE_UINT, unsigned, uint);                                                            \
    apply(G_TYPE_ENUM, int, enum);                                                                 \
    apply(G_TYPE_FLAGS, unsigned, flags);                                                          \
    apply(G_TYPE_UINT64, guint64, uint64);                                                         \
    apply(G_TYPE_FLOAT, float, float);                                                             \
    apply(G_TYPE_DOUBLE, double, double)

static bool replace(void *field, const void *value, size_t bytes)
{
    const bool changed = memcmp(field, value, bytes) != 0;
    memcpy(field, value, bytes);
    return changed;
}

bool gst_cvis_setting_store(void *settings, guint id, const GValue *value)
{
    void *field = (char *)settings + (id - GST_CVIS_FIRST_SETTING);
#define STORE(gtype, Type, name)                                                                   \
    if (G_VALUE_HOLDS(value, gtype))                                                               \
    return replace(field, &(Type){g_value_get_##name(value)}, sizeof(Type))
    FOR_EACH_FIELD_TYPE(STORE);
    g_return_val_if_reached(false);
}

void gst_cvis_setting_load(const void *settings, guint id, GValue *value)
{
    const void *field = (const char *)settings + (id - GST_CVIS_FIRST_SETTING);
#define LOAD(gtype, Type, name)                                                                    \
    if (G_VALUE_HOLDS(value, gtype))                                                               \
    g_value_set_##name(value, *(const Type *)field)
    FOR_EACH_FIELD_TYPE(LOAD);
}

static void accept_any_value(gpointer klass, gpointer data)
{
    G_PARAM_SPEC_CLASS(klass)->value_validate = NULL;
}

GParamSpec *gst_cvis_param_spec_number(const char *name, const char *nick, const char *blurb,
                                       double low, double high, double initial, GParamFlags flags)
{
    static gsize type;
    if (g_once_init_enter(&type))
        g_once_init_leave(&type,
                          g_type_register_static_simple(G_TYPE_PARAM_DOUBLE, "GstCvisParamNumber",
                                                        sizeof(GParamSpecClass), accept_any_value,
                                                        sizeof(GParamSpecDouble), NULL, 0));
    GParamSpecDouble *spec = g_param_spec_internal(type, name, nick, blurb, flags);
    spec->minimum = low;
    spec->maximum = high;
    spec->default_value = initial;
    return G_PARAM_SPEC(spec);
}
