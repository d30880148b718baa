// A pool's key pair, and the security group that lets its operators in.
#include "cloud/aws/aws.h"

#include <string.h>

enum { SSH_PORT = 22, REMOTE_DESKTOP_PORT = 3389, KEY_PREFIX_LIMIT = 200 };

bool aws_is_public_key(const char *text) {
    return (text_starts_with(text, "ssh-") || text_starts_with(text, "ecdsa-")) && strstr(text, " AAAA");
}

bool aws_has_ssh_key(const Pool *pool) {
    return present(&pool->ssh.key) || present(&pool->ssh.public_key);
}

// A deploy-time value is an IPv4 range unless it starts with "sg-".
SshSource aws_ssh_source(const Setting *source) {
    if (text_starts_with(leading_text(source), "sg-"))
        return SSH_FROM_GROUP;
    if (!known(source))
        return SSH_FROM_IPV4;
    if (strstr(source->text, ":") && strchr(source->text, '/') &&
        strspn(source->text, "0123456789abcdefABCDEF:/") == strlen(source->text))
        return SSH_FROM_IPV6;
    Cidr cidr = {0};
    bool is_range = cidr_parse(source->text, &cidr) && cidr_network(cidr).address == cidr.address;
    return is_range ? SSH_FROM_IPV4 : SSH_FROM_NOTHING;
}

// A new key replaces the pair, and the successor comes first, so its name must be fresh.
Term *aws_key_pair_name(const Aws *aws, const Pool *pool) {
    const Ssh *ssh = &pool->ssh;
    if (!present(&ssh->public_key) && !aws_is_public_key(ssh->key.text))
        return lower(aws->lowering, &ssh->key);
    Node *pair = resource(aws->graph, "aws_key_pair", "%s", pool->head.label);
    set(pair, "key_name_prefix",
        term_format(aws->arena, "%s-", aws_name(aws, pool->head.label, KEY_PREFIX_LIMIT)));
    set(pair, "public_key", lower(aws->lowering, present(&ssh->public_key) ? &ssh->public_key : &ssh->key));
    aws_tag(aws, pair, NULL);
    pair->create_first = true;
    return ref(pair, "key_name");
}

static Term *source_term(const Aws *aws, const Setting *source) {
    Cidr cidr = {0};
    if (known(source) && cidr_parse(source->text, &cidr))
        return term_string(aws->arena, cidr_text(aws->arena, cidr));
    return lower(aws->lowering, source);
}

Term *aws_ssh_firewall_id(const Aws *aws, const Pool *pool) {
    if (pool->ssh.from.items.count == 0)
        return NULL;
    const char *key = text_format(aws->arena, "ssh-%s", pool->head.label);
    Node *group = aws_security_group(aws, key, key, "Logins to nodes");
    Strings seen = {0};
    EACH (const Setting, source, pool->ssh.from.items) {
        Term *from = source_term(aws, source);
        const char *word = known(source) ? from->text : item_key(aws->lowering, source);
        if (strings_contain(&seen, word))
            continue;
        list_add(aws->arena, &seen, word);
        Node *rule =
            aws_ingress(aws, group, word, pool->windows ? REMOTE_DESKTOP_PORT : SSH_PORT, "Operators");
        SshSource kind = aws_ssh_source(source);
        if (kind == SSH_FROM_GROUP)
            set(rule, "source_security_group_id", from);
        else
            term_append(list_at(rule, kind == SSH_FROM_IPV6 ? "ipv6_cidr_blocks" : "cidr_blocks"), from);
    }
    return ref(group, "id");
}
