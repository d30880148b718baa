// The rows for what other stages report: parsing and evaluating, binding, the lock and the output folder, and
// `kc import`.
#include "check/rule.h"

#define WEB_VALUES(values)                                                                                   \
    "chart web { repository = \"https://charts.example.org\", version = 1.0.0, values = " values " }"

static const Rule language_rows[] = {
    {"syntax", LEVEL_ERROR, .summary = "The text is not kc",
     .explanation =
         "A field is `name = value`, a block is `kind label { ... }`, and text goes in straight double "
         "quotes. kc skips the rest of the faulty item and goes on, so one run shows every mistake.",
     .example = {"tags = { owner: \"platform\" }", "tags = { owner = \"platform\" }"}},
    {"unknown-name", LEVEL_ERROR, .summary = "A variable, template, function, key or input is not defined",
     .explanation =
         "A name is defined by `let`, `for`, `template`, `input` or an `import`; a field is not a variable. "
         "Text needs quotes, and `map.key ?? fallback` allows for a key that may be missing.",
     .example = {"let team = \"platform\"\ntags = { owner = teem }",
                 "let team = \"platform\"\ntags = { owner = team }"}},
    {"near-miss", LEVEL_WARNING, .summary = "`??` hides a key that looks misspelt",
     .explanation = "The map lacks the key on the left of `??` but has one that is spelt nearly the same, so "
                    "the fallback is probably used by mistake. If both keys are meant, test with "
                    "`contains(map, \"key\")` instead.",
     .example = {"let env = { onwer = \"platform\" }\ntags = { owner = env.owner ?? \"nobody\" }",
                 "let env = { owner = \"platform\" }\ntags = { owner = env.owner ?? \"nobody\" }"}},
    {"type-mismatch", LEVEL_ERROR,
     .summary = "An operator, function, template or loop gets what it cannot use",
     .explanation =
         "Arithmetic and ordering take integers, conditions take `true` or `false`, and `for` takes a list, "
         "a map or a range. Nothing is converted on the quiet. Text is joined inside a string, not with `+`.",
     .example = {"let team = \"platform\"\ntags = { owner = team + \"-eu\" }",
                 "let team = \"platform\"\ntags = { owner = \"${team}-eu\" }"}},
    {"out-of-range", LEVEL_ERROR, .summary = "A calculation has no result",
     .explanation = "An index lies outside its list, an integer overflows 64 bits, a divisor is zero, or "
                    "`subnet()` is asked for a range that does not fit.",
     .example = {"let teams = [\"web\", \"data\"]\ntags = { owner = teams[2] }",
                 "let teams = [\"web\", \"data\"]\ntags = { owner = teams[1] }"}},
    {"duplicate", LEVEL_ERROR, .summary = "A field, block, key or name is given twice",
     .explanation =
         "One of the two would be lost. Labels count as the same if they differ only in letter case, or in "
         "`-` against `_`. To override a value, put the first in a template and `use` it.",
     .example = {"tags = { owner = \"web\", owner = \"data\" }",
                 "tags = { owner = \"web\", backup = \"data\" }"}},
    {"block-label", LEVEL_ERROR, .summary = "A block's label is malformed, missing or not wanted",
     .explanation = "A label becomes part of addresses and file names, so it holds only letters, digits, `-` "
                    "and `_`, and starts with a letter or a digit. The field `name` sets another name in the "
                    "cloud. A block that can appear only once takes no label.",
     .example = {"pool \"web.eu\" { machine = \"m6i.large\", size = 2 }",
                 "pool web-eu { machine = \"m6i.large\", size = 2 }"}},
    {"cycle", LEVEL_ERROR, .summary = "A let or a template needs itself",
     .explanation = "kc has no recursion, so that every program ends. A `let` hides an outer one of the same "
                    "name in its own value too.",
     .example = {"let owner = \"${owner}-eu\"\ntags = { owner = owner }",
                 "let team = \"web\"\nlet owner = \"${team}-eu\"\ntags = { owner = owner }"}},
    {"deploy-time-value", LEVEL_ERROR,
     .summary = "A deploy-time value cannot be used here, or this cluster does not have it",
     .explanation = "Inputs and references such as `cluster.endpoint` can be a value, a list element or part "
                    "of a string. They cannot be a key, a label or an operand, decide what is generated, or "
                    "go into user data. Use a `let`, or fix the input with `--set NAME=VALUE`.",
     .example = {"output where { value = upper(cluster.endpoint) }",
                 "output where { value = \"${cluster.endpoint}/healthz\" }"}},
    {"input", LEVEL_ERROR, .summary = "An input cannot be set or declared like this",
     .explanation = "`--set` and `--set-file` take only declared inputs, with values of the declared `type`. "
                    "They refuse a secret input, whose value would end up in the generated files. No input's "
                    "declaration can depend on another input.",
     .example = {"input replicas { type = \"bool\" }", "input replicas { type = \"number\" }", .whole = true,
                 .flags = "--set replicas=3"}},
    {"import", LEVEL_ERROR, .summary = "A file cannot be imported",
     .explanation =
         "An import's path is literal, is relative to the file that holds it, and names a regular file "
         "inside the project. Imports cannot form a cycle or bring a name that is already defined.",
     .example = {"import \"team.kc\"", "import \"teams.kc\"", .whole = true, .file_name = "teams.kc",
                 .file_text = "let owner = \"platform\"\n"}},
    {"catalog", LEVEL_ERROR, .summary = "A table given with --catalog is malformed",
     .explanation =
         "Each table has a header that names the columns of the built-in file, and then one row for each "
         "name, with a tab between two cells. Mend the row, or remove it to use the built-in one."},
    {"file", LEVEL_ERROR, .summary = "A file cannot be read as text",
     .explanation = "kc reads regular files of up to 16 MiB, in UTF-8 or in UTF-16 with a byte order mark. "
                    "It runs on other people's pull requests, so it reads nothing outside the project: the "
                    "enclosing git work tree, else the source's folder, or what `--root` names.",
     .example = {"tags = yaml(\"tags.yml\")", "tags = yaml(\"tags.yaml\")", .file_name = "tags.yaml",
                 .file_text = "owner: platform\n"}},
    {"yaml", LEVEL_ERROR, .summary = "A YAML file is malformed, or holds what kc cannot read",
     .explanation = "Custom tags, keys that are not text and aliases with no anchor are errors, and so is a "
                    "second document in a file that `yaml()` reads.",
     .example = {"tags = yaml(\"tags.yaml\")", "tags = { owner = \"platform\" }", .file_name = "tags.yaml",
                 .file_text = "owner: !Ref Team\n"}},
    {"yaml-number", LEVEL_WARNING, .summary = "An id or a version in a YAML file is read as a number",
     .explanation =
         "In Helm values and Kubernetes objects, a scalar from `yaml()` has the type that Helm gives it. "
         "Without quotes, the tag `1.30` is the number 1.3, and an account's id loses its leading zero.",
     .example = {WEB_VALUES("yaml(\"values.yaml\")"), WEB_VALUES("{ image = { tag = \"1.30\" } }"),
                 .file_name = "values.yaml", .file_text = "image:\n  tag: 1.30\n"}},
    {"limit", LEVEL_ERROR, .summary = "The program passes one of kc's limits",
     .explanation = "So that no input can hang kc or exhaust the machine, it stops at 64 levels of nesting "
                    "or imports, 20 million evaluation steps, and 256 MiB of values or of one cluster's "
                    "output. The usual cause is a loop or an alias that multiplies by mistake.",
     .example = {"let ports = [for port in 1..100000000 : port]", "let ports = [for port in 1..100 : port]",
                 .whole = true}},
    {0},
};

const Subject language_rules = {"Language", language_rows};

static const Rule model_rows[] = {
    {"unknown-field", LEVEL_ERROR, .summary = "A block has no field of this name",
     .explanation = "A field that kc does not know could have no effect, so it is refused. For a setting "
                    "that the language lacks, use a `patch`.",
     .example = {"protected = true", "protect = true"}},
    {"unknown-block", LEVEL_ERROR, .summary = "A block of this kind does not belong here",
     .explanation =
         "Each block holds only certain kinds of block. A map such as `labels` is a field, and needs `=`.",
     .example = {"netwrok { cidr = 10.8.0.0/16 }", "network { cidr = 10.8.0.0/16 }"}},
    {"missing-field", LEVEL_ERROR, .summary = "A block lacks a field that it needs",
     .explanation = "kc has no default for this field that would be right for most clusters.",
     .example = {"pool batch { machine = \"m7g.large\" }",
                 "pool batch { machine = \"m7g.large\", size = 2 }"}},
    {"field-value", LEVEL_ERROR, .summary = "A field cannot take this value",
     .explanation =
         "The value is of another type than the field's, is out of its bounds, or contradicts another field.",
     .example = {"version = 1.35.2", "version = 1.35"}},
    {"field-not-applicable", LEVEL_ERROR, .summary = "A field could have no effect here",
     .explanation =
         "A field that this cloud, this kind of pool or the block's other fields cannot honour is refused, "
         "never ignored. In a template that serves several clouds, set it to `null` where it does not apply.",
     .example = {"pool batch { machine = \"m7g.large\", size = 2, weight = 10 }",
                 "pool batch { machine = \"m7g.large\", size = 2 }"}},
    {"taint-form", LEVEL_ERROR, .summary = "A taint has no effect, or an unknown one",
     .explanation = "A taint is `key=value:Effect` or `key:Effect`, and its effect is `NoSchedule`, "
                    "`PreferNoSchedule` or `NoExecute`.",
     .source = "https://kubernetes.io/docs/concepts/scheduling-eviction/taint-and-toleration/",
     .example = {"pool batch { machine = \"m7g.large\", size = 2, taints = \"batch=true\" }",
                 "pool batch { machine = \"m7g.large\", size = 2, taints = \"batch=true:NoSchedule\" }"}},
    {"dangling-name", LEVEL_ERROR, .summary = "No block has this label",
     .explanation = "Blocks name each other by label, letter for letter.",
     .example = {"addon coredns { pool = \"generl\" }", "addon coredns { pool = \"general\" }"}},
    {"unknown-addon", LEVEL_ERROR, .summary = "kc knows no add-on of this name",
     .explanation = "An `addon` block gets its permissions, chart and order from kc's catalogue. Install "
                    "anything else with a `chart` block. On AWS a name that is not like a known one is taken "
                    "for an add-on that EKS manages.",
     .example = {"addon metric-server {}", "addon metrics-server {}"}},
    {"manifest", LEVEL_ERROR, .summary = "A manifest holds something that is no Kubernetes object",
     .explanation = "kc must know each object's `apiVersion`, `kind`, name and namespace, to give it an "
                    "address and to order it.",
     .example = {"manifest settings { object = { kind = \"ConfigMap\" } }",
                 "manifest settings { object = { apiVersion = \"v1\", kind = \"ConfigMap\" } }"}},
    {"chart-folder", LEVEL_ERROR, .summary = "A chart's folder holds no chart that Helm can install",
     .explanation =
         "It needs a `Chart.yaml` with a name and a version, a `.helmignore` that Helm can read, if any, "
         "and in `charts/` each dependency that comes from a repository.",
     .source = "Helm, Charts",
     .example = {"chart web { path = \".\" }", "chart web { path = \"web\" }", .file_name = "web/Chart.yaml",
                 .file_text = "apiVersion: v2\nname: web\nversion: 1.0.0\n"}},
    {"requires", LEVEL_ERROR, .summary = "The program needs a newer kc",
     .explanation = "`requires` at the top of a file names the oldest kc that may compile it.",
     .example = {"requires = 99.0", "requires = 0.1", .whole = true}},
    {0},
};

const Subject model_rules = {"Blocks and fields", model_rows};

static const Rule output_rows[] = {
    {"lock-newer", LEVEL_ERROR, .summary = "kc.lock was written by a newer kc",
     .explanation = "The lock's format is that of a later release, so this one cannot tell which versions it "
                    "holds or which files are generated. Install the newer kc."},
    {"lock-conflict", LEVEL_ERROR, .summary = "kc.lock gives two answers for one thing",
     .explanation = "The two sides of a merge differ in a held version, a `--set` value, the Kubernetes "
                    "version or the source, and kc does not choose between them. Delete the line that you do "
                    "not want. `--update` settles versions too, and `--set` or `--unset` a value."},
    {"lock-damaged", LEVEL_WARNING, .summary = "kc.lock is damaged, or holds a merge conflict",
     .explanation = "`kc compile` writes the lock anew from the lines that it can read. A line that names a "
                    "path outside the cluster's folder, or a state file, counts as damaged. If a held "
                    "version or a `--set` value was lost, restore the lock from version control first."},
    {"held-value", LEVEL_ERROR, .summary = "A choice that kc.lock holds no longer fits the source",
     .explanation = "kc holds each default that cannot move without harm, such as a range or the NAT "
                    "gateway's zone, and `kc show` lists them. If an edit clashes with one, either change "
                    "the edit, or move the choice on purpose: write the field, or compile with `--unset "
                    "NAME`. `kc diff` then tells what that replaces."},
    {"protected-resource", LEVEL_ERROR, .summary = "An edit would delete a protected resource",
     .explanation =
         "`prevent_destroy` leaves the output along with its resource, so kc.lock remembers what is "
         "protected. After a change of label, add `renamed_from`. To delete the resource, write `protect = "
         "false`, compile and apply, and remove its block in a later step. If a merge has brought back the "
         "`keep` line of what was removed in that way, delete the line."},
    {"in-cluster-changed", LEVEL_ERROR, .summary = "A change of `in_cluster` would uninstall what is running",
     .explanation = "With `in_cluster = \"together\"`, the cluster's state holds its charts and objects. Any "
                    "other value takes them out of that configuration, so an apply would delete them, with "
                    "their volumes and Karpenter's nodes. First run `terraform state rm` on each "
                    "`helm_release` and `kubernetes_secret_v1` that kc generated, or `pulumi state delete` "
                    "on each Kubernetes resource. That leaves them running. Then compile with `--unset "
                    "in_cluster`. For `\"separate\"`, import them in the second folder before you apply it."},
    {"forgotten-resource", LEVEL_WARNING, .summary = "A log store that Terraform forgot is asked for again",
     .explanation = "Switching logs off leaves their store in the cloud, and takes it out of Terraform's "
                    "state. A new one would have the same name, so take the old one back with `adopt`. If it "
                    "is gone, compile with `--unset ADDRESS`."},
    {"output-clash", LEVEL_ERROR, .summary = "Two clusters would share one output folder",
     .explanation = "Each would overwrite the other's files, and be applied with the other's state. Labels "
                    "that differ only in letter case clash too, because they are one folder on macOS and "
                    "Windows. Give one of them another label, or another output folder with `-o`."},
    {"output-in-the-way", LEVEL_ERROR,
     .summary = "Something that kc did not write stands where it must write",
     .explanation = "kc overwrites only the files that kc.lock lists, and never writes through a link. "
                    "Rename or remove what is in the way."},
    {"output-unlisted", LEVEL_ERROR, .summary = "A generated file is there that kc.lock does not list",
     .explanation = "A checkout or a merge can leave a generated file behind that the source no longer "
                    "gives, and an apply would use it. kc knows it by its first line. Delete the file, or "
                    "delete that line to keep the file as your own."},
    {"output-left-behind", LEVEL_ERROR, .summary = "A source has moved away from its generated folder",
     .explanation = "That folder has the cluster's `--set` values and held choices, and perhaps its state. A "
                    "new folder would have none of them, so move the old one beside the source."},
    {"untracked-file", LEVEL_ERROR, .summary = "A source reads a file that git does not track",
     .explanation = "With `--tracked`, every import and every file that `yaml()`, `file()` or a manifest "
                    "reads must be in git, or a clone of the commit cannot be compiled. Run `git add`."},
    {"output-edited", LEVEL_WARNING, .summary = "A generated file was edited",
     .explanation = "`kc compile` overwrites the edits; with `--strict` it stops instead. Make the change in "
                    "the source, where a `patch` block can set anything, or in a file of your own beside the "
                    "generated ones."},
    {"output-stale", LEVEL_ERROR,
     .summary = "A generated file is out of date, missing or no longer generated",
     .explanation = "`kc compile --check` reports this in place of its diff when `--format` is not `text`. "
                    "Run `kc compile`, and commit what it changes."},
    {"leftover-output", LEVEL_WARNING, .summary = "Output is left over from an earlier source",
     .explanation =
         "kc never deletes the folder of a cluster or a target that was renamed or removed, because applying "
         "state without its configuration destroys everything in it. Nor does it delete a file that was "
         "edited. Move the folder to its new name, or destroy what it made and then remove it."},
    {0},
};

const Subject output_rules = {"The lock and the output folder", output_rows};

static const Rule import_rows[] = {
    {"import-left-behind", LEVEL_WARNING,
     .summary = "A key of the YAML, or a resource of the state, is not in the imported program",
     .explanation =
         "kc has no field for it, or refuses its value, so the cluster that the program describes "
         "differs in that respect. The key is a comment in the block where it belongs. Decide "
         "about each one before the first apply. A resource of a state is left as it is: Terraform "
         "forgets it, unless you keep it in files of your own."},
    {"import-retired", LEVEL_WARNING,
     .summary = "The YAML names a version, an image or a kind that is retired",
     .explanation = "The message names the nearest that works, and the program has that where it can. A live "
                    "cluster may have moved on since the file was written: write what it runs."},
    {"import-assumed", LEVEL_WARNING, .summary = "The import needed a value that the YAML does not hold",
     .explanation = "A region, a name or a `${PLACEHOLDER}` that decides what kc generates has a value that "
                    "only stands in. Edit the program, or import again with `--region` or `--set`."},
    {"import-waived", LEVEL_WARNING, .summary = "The imported program waives a rule",
     .explanation = "The cloud builds what the YAML or the state describes, and kc expects it not to work. "
                    "It may all the same, "
                    "thanks to something that the file does not show, so the program keeps it and has a "
                    "`kc:ignore` comment. Mend the cause and remove the comment if you can."},
    {"import-unfinished", LEVEL_WARNING, .summary = "The imported program needs mending",
     .explanation =
         "It says what the YAML says, and kc finds a mistake in that. A comment marks the place, "
         "and `kc check` shows it in full. For a state, the message tells what the first apply would "
         "change that kc could not prevent."},
    {"import-updates", LEVEL_WARNING,
     .summary = "The first apply of the imported program updates a resource in place",
     .explanation =
         "The message names the resources and the arguments, and says why that does no harm. To keep "
         "an argument as it is, give it its present value in a `patch`."},
    {"import-secret", LEVEL_WARNING, .summary = "The imported program needs a secret that the state holds",
     .explanation =
         "kc copies no secret. The program has a secret `input` in its place, whose description says "
         "where the state has the value. Give Terraform exactly that value, or the apply changes it."},
    {"state-unreadable", LEVEL_ERROR, .summary = "The file is not a state that kc can read",
     .explanation =
         "kc reads a state of version 4, which Terraform has written since 0.12 and OpenTofu always, "
         "and the output of `terraform show -json`. `terraform state pull` prints it from any backend, "
         "and `tofu state pull` also decrypts it."},
    {"import-nothing", LEVEL_ERROR, .summary = "The files hold nothing that kc can import",
     .explanation =
         "`kc import` reads eksctl's `ClusterConfig`, and Karpenter's `NodePool` and `EC2NodeClass` in `v1` "
         "and `v1beta1`. For Azure it reads `NodePool` and `AKSNodeClass`. A Terraform state must hold an "
         "EKS, AKS or GKE cluster that kc can describe."},
    {0},
};

const Subject import_rules = {"Importing", import_rows};

static const Rule upgrade_rows[] = {
    {"upgrade-api-removed", LEVEL_ERROR, .waivable_in_upgrade = true,
     .summary = "A manifest or a chart uses an API that the upgrade removes",
     .explanation =
         "Once the control plane stops serving the API, no apply can update the object, and Helm cannot "
         "upgrade its release. Move the object to the newer API and apply that first. kc does not render a "
         "chart, so waive this on the `chart` block if its values switch the template off.",
     .source = "Kubernetes, Deprecated API Migration Guide"},
    {"upgrade-application", LEVEL_ERROR, .waivable_in_upgrade = true,
     .summary = "An application does not support the new Kubernetes version",
     .explanation =
         "The catalogue has the minors that each release of Istio, KEDA and Kyverno supports. Upgrade the "
         "application first, by its own guide. If its project supports more minors by now, waive this or "
         "pass a newer table with `--catalog`.",
     .source = "The catalogue, from the projects' support tables"},
    {"upgrade-addresses", LEVEL_ERROR, .waivable_in_upgrade = true,
     .summary = "A range has too few addresses for the extra nodes of an upgrade",
     .explanation =
         "An upgrade adds new nodes before it removes old ones, and stops half-way if they get no address. "
         "kc cannot see how many nodes are running, so it counts each pool at its largest. Waive this on "
         "the pool if it runs far below that."},
    {"upgrade-version", LEVEL_ERROR, .summary = "kc knows no way to the Kubernetes version",
     .explanation = "The version is lower than the cluster's, or the catalogue lacks it, or lacks a release "
                    "of Karpenter for it. kc never guesses a version: pass newer tables with `--catalog`."},
    {"upgrade-unsafe", LEVEL_ERROR, .summary = "An edit of the version would do more than upgrade, or less",
     .explanation =
         "A name that is built from the version would replace the cluster, and a patch that sets a version "
         "would undo the edit. A version that was changed and never compiled hides a step. The message says "
         "what to change before you run `kc upgrade` again."},
    {0},
};

const Subject upgrade_rules = {"Upgrading", upgrade_rows};
