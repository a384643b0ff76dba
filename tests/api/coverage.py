"""Fails for a public name that has no comment, or that the program in this folder does not use.

The argument is the folder of Doxygen's XML.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

PROMISED_SCOPE = re.compile(r"tenspace(?!.*\b(detail|experimental)\b)")
SCOPES = ("namespace", "class", "struct", "concept")
PARTS_OF_A_TYPE = ("variable", "typedef")


def has_comment(node):
    texts = node.findall("briefdescription") + node.findall("detaileddescription")
    return any("".join(text.itertext()).strip() for text in texts)


def declarations(folder):
    """Yields each qualified name, and whether a comment covers it."""
    for path in folder.glob("*.xml"):
        for scope in ElementTree.parse(path).iterfind("compounddef"):
            owner, kind = scope.findtext("compoundname"), scope.get("kind")
            is_promised = PROMISED_SCOPE.match(owner) and scope.get("prot", "public") == "public"
            if kind not in SCOPES or not is_promised:
                continue
            if kind != "namespace":
                yield owner, has_comment(scope)
            for member in scope.iterfind(".//memberdef[@prot='public']"):
                name = member.findtext("name")
                if re.match(rf"operator\b|~|{owner.split('::')[-1]}$", name):
                    continue
                is_part = kind != "namespace" and member.get("kind") in PARTS_OF_A_TYPE
                yield f"{owner}::{name}", has_comment(member) or (is_part and has_comment(scope))
                for value in member.iterfind("enumvalue"):
                    yield f"{owner}::{name}::{value.findtext('name')}", has_comment(member)


def main():
    is_covered = defaultdict(bool)
    for name, has_one in declarations(Path(sys.argv[1])):
        is_covered[name] |= has_one  # one overload speaks for the others
    assert "tenspace::Tensor::assign" in is_covered

    program = "".join(path.read_text() for path in Path(__file__).parent.glob("*pp"))
    program = re.sub(r"//.*", "", program)
    words = set(re.findall(r"\w+", program))
    qualified = set(re.findall(r"\bts::(\w+)", program))

    faults = [f"{name} has no comment" for name, has_one in is_covered.items() if not has_one]
    for name in is_covered:
        *scopes, own = name.split("::")
        if own not in (qualified if len(scopes) == 1 else words):
            faults.append(f"{name} is not used in tests/api")
    print(*sorted(faults), f"{len(is_covered)} public names, {len(faults)} faults", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
