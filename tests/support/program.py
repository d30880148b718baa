"""Programs as flat maps, so that tests can lay one over another.

A key is the path of a field, `cluster demo/pool general/size`, and its value is that field's source text.
A key that ends in `/` is an empty block, and None takes a field or a whole block away.
"""

CLUSTER = "cluster demo"


def items(text, block=CLUSTER):
    """Reads lines, or `;` parts, of `path = value` within `block`. `/` starts at the cluster, `//` at the top."""
    found = {}
    for line in filter(None, (part.strip() for part in text.replace(";", "\n").splitlines())):
        path, _, value = line.partition(" = ")
        start = "" if path.startswith("//") else f"{CLUSTER}/" if path.startswith("/") else f"{block}/"
        found[start + path.lstrip("/")] = None if value == "absent" else value
    return found


def overlay(*programs):
    merged = {}
    for program in programs:
        for path, value in program.items():
            if value is None:
                merged = {key: kept for key, kept in merged.items() if not f"{key}/".startswith(f"{path}/")}
            else:
                merged[path] = value
    return merged


def render(program):
    tree = {}
    for path, value in program.items():
        *blocks, field = path.split("/")
        place = tree
        for block in blocks:
            place = place.setdefault(block, {})
        if field:
            place[field] = value

    def lines(block, indent):
        for name, value in block.items():
            if isinstance(value, dict):
                yield f"{indent}{name.replace('|', '/')} {{"
                yield from lines(value, indent + "  ")
                yield f"{indent}}}"
            else:
                yield f"{indent}{name} = {value}"

    return "\n".join(lines(tree, "")) + "\n"
