/* Properties that are plain fields of a struct. The property's id says where its field is, so no
 * element needs a switch over them. */
#pragma once

#include <gst/gst.h>
#include <stdbool.h>

/* Ids below this are free for properties that need code of their own. */
#define GST_CVIS_FIRST_SETTING 1000
#define GST_CVIS_SETTING(Struct, field) (GST_CVIS_FIRST_SETTING + offsetof(Struct, field))

/* The default is stored when the element is made, and the value may change while playing. */
#define GST_CVIS_PARAM                                                                             \
    (G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)
#define GST_CVIS_PARAM_CONTROLLABLE (GST_CVIS_PARAM | GST_PARAM_CONTROLLABLE)
/* Add this where the output caps depend on the property. */
#define GST_CVIS_PARAM_CHANGES_CAPS (1 << (G_PARAM_USER_SHIFT + 9))

/* Fields are bool, int, unsigned (also for flags), an enum, guint64, float or double. Storing
 * returns whether the field changed. */
bool gst_cvis_setting_store(void *settings, guint id, const GValue *value);
void gst_cvis_setting_load(const void *settings, guint id, GValue *value);

/* As g_param_spec_double(), but the range is only for inspection and controllers. Any value, NaN
 * too, reaches the element, which must refuse it on the bus: GLib would only log it. */
GParamSpec *gst_cvis_param_spec_number(const char *name, const char *nick, const char *blurb,
                                       double low, double high, double initial, GParamFlags flags);

/* Defines `GType function(void)` from entries of {value, "description", "nick"}. */
#define GST_CVIS_DEFINE_ENUM(function, name, ...)                                                  \
    GType function(void)                                                                           \
    {                                                                                              \
        static const GEnumValue values[] = {__VA_ARGS__, {0}};                                     \
        static gsize type;                                                                         \
        if (g_once_init_enter(&type))                                                              \
            g_once_init_leave(&type, g_enum_register_static(name, values));                        \
        return type;                                                                               \
    }
