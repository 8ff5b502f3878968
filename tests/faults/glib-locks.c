/* GLib's locks and GStreamer's reference counts are hidden from the thread sanitizer unless those
 * libraries were built with it. These stand-ins tell it of them. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <gst/gst.h>

#ifdef __SANITIZE_THREAD__
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

#define REAL(name)                                                                                 \
    ({                                                                                             \
        static __typeof__(name) *_Atomic real;                                                     \
        real ? real : (real = dlsym(RTLD_NEXT, #name));                                            \
    })

/* What other libraries do with memory is seen only in part, so it is not judged. */
const char *__tsan_default_suppressions(void)
{
    return "called_from_lib:libglib-2.0.so\ncalled_from_lib:libgobject-2.0.so\n"
           "called_from_lib:libgstreamer-1.0.so\ncalled_from_lib:libgstbase-1.0.so\n"
           "called_from_lib:libgstvideo-1.0.so\ncalled_from_lib:libgstcuda-1.0.so\n"
           "called_from_lib:libgstvideotestsrc.so\ncalled_from_lib:libcuda.so\n"
           "mutex:g_rec_mutex_unlock\n";
}

void g_mutex_lock(GMutex *mutex)
{
    REAL(g_mutex_lock)(mutex);
    __tsan_acquire(mutex);
}

void g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_mutex_unlock)(mutex);
}

void g_rec_mutex_lock(GRecMutex *mutex)
{
    REAL(g_rec_mutex_lock)(mutex);
    __tsan_acquire(mutex);
}

void g_rec_mutex_unlock(GRecMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_rec_mutex_unlock)(mutex);
}

void g_cond_wait(GCond *condition, GMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_cond_wait)(condition, mutex);
    __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond *condition, GMutex *mutex, gint64 end)
{
    __tsan_release(mutex);
    const gboolean signalled = REAL(g_cond_wait_until)(condition, mutex, end);
    __tsan_acquire(mutex);
    return signalled;
}

/* Whoever frees or reuses an object comes after all who have let go of it. */
void gst_mini_object_unref(GstMiniObject *object)
{
    __tsan_release(object);
    __tsan_acquire(object);
    REAL(gst_mini_object_unref)(object);
}
#endif
