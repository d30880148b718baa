#include "catalog/cloud.h"

const Cloud *cloud_named(const char *name) {
    EACH_CLOUD (cloud)
        if (text_equal(cloud->name, name))
            return cloud;
    return NULL;
}

size_t cloud_index(const Cloud *cloud) {
    size_t index = 0;
    while (index + 1 < CLOUD_COUNT && all_clouds[index] != cloud)
        index++;
    return index;
}

CloudSet cloud_set_of(const Cloud *cloud) {
    return 1U << cloud_index(cloud);
}

const Cloud *cloud_alone_in(CloudSet set) {
    EACH_CLOUD (cloud)
        if (set == cloud_set_of(cloud))
            return cloud;
    return NULL;
}

Strings cloud_titles(Arena *arena, CloudSet set) {
    Strings titles = {0};
    EACH_CLOUD (cloud)
        if (set & cloud_set_of(cloud))
            list_add(arena, &titles, cloud->title);
    return titles;
}

Strings cloud_names(Arena *arena) {
    Strings names = {0};
    EACH_CLOUD (cloud)
        list_add(arena, &names, cloud->name);
    return names;
}
