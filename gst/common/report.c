#include "common/report.h"

#include "common/description.h"

GST_DEBUG_CATEGORY(gst_cvis_debug);

void gst_cvis_post_error(gpointer element, CvisStatus status)
{
    static const int codes[] = {
        [CVIS_ERROR_ARGUMENT] = GST_RESOURCE_ERROR_SETTINGS,
        [CVIS_ERROR_MEMORY] = GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        [CVIS_ERROR_CUDA] = GST_RESOURCE_ERROR_FAILED,
        [CVIS_ERROR_FILE] = GST_RESOURCE_ERROR_READ,
    };
    GST_WARNING_OBJECT(element, "error: %s", cvis_error_message());
    gst_element_message_full(element, GST_MESSAGE_ERROR, GST_RESOURCE_ERROR, codes[status],
                             g_strdup(cvis_error_message()), NULL, __FILE__, GST_FUNCTION,
                             __LINE__);
}

void gst_cvis_init(void)
{
    GST_DEBUG_CATEGORY_INIT(gst_cvis_debug, "cudavision", 0, "cudavision elements");
    gst_cvis_description_register();
}
