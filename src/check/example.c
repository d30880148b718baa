// Completes a rule's example to a program.
#include "check/rule.h"

#include "base/text.h"

static const char *const smallest_clusters[CLOUD_COUNT] = {
    [CLOUD_AWS] =
        "  cloud   = \"aws\"\n"
        "  region  = \"us-east-2\"\n"
        "  version = 1.35\n"
        "  access admins { principal = \"arn:aws:iam::111122223333:role/platform\", level = \"admin\" }\n"
        "  pool general { machine = \"m6i.large\", size = 2..4 }\n",
    [CLOUD_AZURE] =
        "  cloud   = \"azure\"\n"
        "  region  = \"eastus2\"\n"
        "  version = 1.35\n"
        "  access admins { principal = \"11111111-2222-3333-4444-555555555555\", level = \"admin\" }\n"
        "  pool general { machine = \"Standard_D4s_v5\", size = 2..4, system = true }\n",
    [CLOUD_GCP] = "  cloud   = \"gcp\"\n"
                  "  project = \"demo-project\"\n"
                  "  region  = \"us-central1\"\n"
                  "  version = 1.35\n"
                  "  access admins { principal = \"group:platform@example.org\", level = \"admin\" }\n"
                  "  pool general { machine = \"e2-standard-4\", size = 3..6 }\n",
};

static Cloud first_cloud(const Rule *rule) {
    for (Cloud cloud = 0; cloud < CLOUD_COUNT; cloud++)
        if (rule->clouds & 1U << cloud)
            return cloud;
    return CLOUD_AWS;
}

const char *example_program(Arena *arena, const Rule *rule, const char *text) {
    if (rule->example.whole)
        return text_format(arena, "%s%s", text, text_ends_with(text, "\n") ? "" : "\n");
    return text_format(arena, "template smallest {\n%s}\n\ncluster demo {\n  use smallest\n  %s\n}\n",
                       smallest_clusters[first_cloud(rule)], text_replace(arena, text, "\n", "\n  "));
}
