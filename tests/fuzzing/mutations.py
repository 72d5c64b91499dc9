"""Ways to damage a file. Most leave it well-formed, so that they get past its parser."""

import codecs
import json
import re
from copy import deepcopy

from webmcp_lint.model.spans import SourceFile
from webmcp_lint.rules.schemas import KEYWORDS, TYPES
from webmcp_lint.source.document import parse

TOKEN = re.compile(rb"\w+|\s+|.", re.DOTALL)
_NOISE = [
    *(
        b"{ } ( ) [ ] < > , ; . ... ?. => = ` ' \" ${ {{ }} {% %} <% <!-- \\ \xff \0 / * : -"
    ).split(),
    *b"this return await import class new null undefined 1e999 \\ud800 </script> <form".split(),
    *b"<?php ?> {!! !!} {{-- @if( @else @endif @foreach( @endforeach @php @endphp $ -> ::".split(),
    *b"<x- <x-slot> @props( @include( @section( @yield( @parent @break @continue <<<A ??".split(),
    *b"{#if {#each {:else} {/if} {/each} {@render {#snippet v-for= v-if= v-bind= --- @for".split(),
    *(b" ", b"\n", b"\r", b"/* c */", b"// c\n", b"\xe2\x80\xa8", "\N{SEEDLING}".encode()),
]
TEXTS = [
    *(
        "",
        " ",
        ".",
        "..",
        "/",
        "*",
        "**/*",
        "./",
        "../..",
        "#",
        "#/",
        "a.b",
        "a:b",
        "::",
        "%",
        "$1",
    ),
    *("\0", "\x1b[31m", "\n", "\r\n", "\ud800", "\N{SEEDLING}", "\u202e", "\u0130", "\xb2", "\xdf"),
    *(
        "__proto__",
        "constructor",
        "length",
        "0",
        "-1",
        "1e999",
        "9" * 5000,
        "a" * 5000,
        "a " * 3000,
    ),
    *("(", "[", "\\", "(a+)+$", "{{", "{0}", "</script>", "`", "http://[", "//a", "a/" * 3000),
    *TYPES,
]
_NUMBERS = [0, -1, 1, 0.5, -0.0, 255, 2**31, 2**53, 10**30, 10**400, 1e308, 1e-320]
_KEYS = [*KEYWORDS, "name", "tools", "inputSchema", "annotations", "extends", "exports", "default"]
_EXPRESSIONS = [
    *b"null undefined this [] [,] ({}) true NaN 0 -1 1e999 1n 0x10 1e21 /a/ `` x() [...x]".split(),
    *b"(@) [@] (@,@) @?.x @[0] @() !@ (x?@:0) (@??@) `${@}` (()=>@) (()=>@)() [...@] @+@".split(),
    *(b"(await @)", b"({...@})", b"/* c */ @", b"@ // c\n", b"(@ as any)", b"new X(@)"),
]
_LITERAL = re.compile(rb""""[^"\n]*"|'[^'\n]*'|\b\d+\b""")
_WORD = re.compile(rb"[A-Za-z_][\w-]*")
_GROUP = re.compile(rb"\([^()]*\)|\[[^][]*\]|\{[^{}]*\}|<[^<>]*>")
_ELEMENT = re.compile(rb"(<([\w.:-]+)[^<>]*>)(.*?)(</\2>)", re.DOTALL)
# How often a part is repeated or nested, to find what recurses or grows faster than its input.
_TIMES = [2, 2, 3, 3, 30, 300, 1500]
_LARGEST = 60_000


def mutated(files, random, donor, name=None):
    """One file is damaged. `donor` is another project, from which parts may come."""
    name = name or random.choice(sorted(files))
    suffix = name.rpartition(".")[2]
    others = [data for path, data in donor.items() if path.endswith(suffix)]
    data, other = files[name], random.choice(others or [files[name]])
    ways = [_tokens, _literal, _word, _lines, _group, _element]
    ways += [_json] * 12 if suffix == "json" else [_node] * 5 * (suffix != "php")
    for _ in range(random.choice([1, 1, 2, 3, 5])):
        changed = random.choice(ways)(SourceFile(name, data), other, random)
        data = changed if len(changed) <= max(len(data), _LARGEST) else data
    return files | {name: _as_saved(data, random)}


def _as_saved(data, random):
    ways = [
        lambda: data.replace(b"\n", b"\r\n"),
        lambda: data.replace(b"\n", b"\r"),
        lambda: codecs.BOM_UTF8 + data,
        lambda: data.replace(b"  ", b"\t").rstrip(),
        lambda: data.replace(b" the ", random.choice([b" th\xe9 ", " th\xe9 ".encode()])),
    ]
    return random.choice(ways)() if random.random() < 0.2 else data


def _tokens(file, other, random):
    tokens = TOKEN.findall(file.data)
    at, start = (random.randrange(len(tokens) + 1) for _ in range(2))
    length = random.choice([0, 0, 1, 1, 1, 3, 10, len(tokens)])
    copied = tokens[start : start + random.randint(1, 12)]
    repeated = tokens[at : at + random.randint(1, 6)] * random.choice(_TIMES)
    tokens[at : at + length] = random.choice([[], [random.choice(_NOISE)], copied, repeated])
    return b"".join(tokens)


def _replacing(pattern, data, random, replacement):
    if not (matches := [*pattern.finditer(data)]):
        return data
    found = random.choice(matches)
    return data[: found.start()] + replacement(found) + data[found.end() :]


def _literal(file, other, random):
    def odd(found):
        if found[0].isdigit():
            return str(random.choice(_NUMBERS)).encode()
        quote, text = found[0][:1], json.dumps(random.choice(TEXTS)).encode()[1:-1]
        kept = random.choice([b"", found[0][1:-1]])
        return random.choice([quote + kept + text + quote, *_some(_LITERAL, file.data, random)])

    return _replacing(_LITERAL, file.data, random, odd)


def _some(pattern, data, random):
    found = pattern.findall(data)
    return random.sample(found, min(len(found), 1))


def _word(file, other, random):
    words = _WORD.findall(random.choice([file.data, other])) or [b""]
    return _replacing(_WORD, file.data, random, lambda _: random.choice(words))


def _lines(file, other, random):
    lines = file.data.splitlines(keepends=True)
    source = random.choice([lines, other.splitlines(keepends=True)])
    at, start = random.randrange(len(lines) + 1), random.randrange(len(source) + 1)
    copied = source[start : start + random.randint(0, 4)] * random.choice([1] * 20 + _TIMES)
    lines[at : at + random.randint(0, 2)] = copied
    return b"".join(lines)


def _group(file, other, random):
    def changed(found):
        start, inside, end = found[0][:1], found[0][1:-1], found[0][-1:]
        times = random.choice(_TIMES)
        nested, listed = start * times + inside + end * times, b",".join([inside] * times)
        others = _some(_GROUP, file.data, random) + _some(_GROUP, other, random)
        return random.choice([start + end, nested, start + listed + end, *others])

    return _replacing(_GROUP, file.data, random, changed)


def _element(file, other, random):
    def changed(found):
        start, _, inside, end = found.groups()
        times = random.choice(_TIMES)
        return random.choice([inside, start + end, start * times + inside + end * times])

    return _replacing(_ELEMENT, file.data[:_LARGEST], random, changed)


def _nodes(file):
    found = [script.root for script in parse(file).scripts]
    for node in found:
        found += node.named_children
    return found


def _node(file, other, random):
    """It gives way to another of its kind, to an odd expression, or to many of itself."""
    if not (nodes := _nodes(file)):
        return file.data
    node, source = random.choice(nodes), random.choice([file, SourceFile(file.path, other)])
    own = file.data[node.start_byte : node.end_byte]

    def kind(of):
        is_value = of.type.endswith("expression") or of.type in ("object", "array", "string")
        return "value" if is_value else of.type.rpartition("_")[2]

    alike = [
        source.data[n.start_byte : n.end_byte] for n in _nodes(source) if kind(n) == kind(node)
    ]
    choices = random.choices(alike or [own], k=3)
    if kind(node) in ("value", "identifier", "number"):
        choices += [odd.replace(b"@", own) for odd in random.choices(_EXPRESSIONS, k=3)]
    else:
        separator = b"," if node.type == "pair" else b"\n"
        choices += [b"", separator.join([own] * random.choice(_TIMES))]
    return file.data[: node.start_byte] + random.choice(choices) + file.data[node.end_byte :]


def _json(file, other, random):
    try:
        return json.dumps(mutated_value(json.loads(file.data), random), indent=1).encode()
    except (ValueError, RecursionError):
        return file.data


def odd_value(random):
    text, number = random.choice(TEXTS), random.choice(_NUMBERS)
    plain = random.choice([text, text, number, None, True, False, [], {}])
    return random.choice([plain, plain, plain, [plain], {random.choice(_KEYS): plain}])


def mutated_value(value, random):
    """JSON data, with one part changed."""
    top = [deepcopy(value)]
    places = [(top, 0)]
    for holder, key in places:
        part = holder[key]
        if isinstance(part, dict | list):
            places += [(part, k) for k in (part if isinstance(part, dict) else range(len(part)))]
    (holder, key), (source, source_key) = random.choices(places, k=2)
    match random.randrange(8), holder[key]:
        case 0, _ if holder is not top:
            del holder[key]
        case 1, _:
            holder[key] = deepcopy(source[source_key])
        case 2 | 3, dict() as part:
            part[random.choice(random.choice([_KEYS, _KEYS, TEXTS]))] = odd_value(random)
        case 2, str() as part:
            holder[key] = random.choice([part + random.choice(TEXTS), random.choice(TEXTS) + part])
        case 4, [first, *_] as part:
            part += [first] * random.choice(_TIMES[:-1])
        case 4, dict():
            for _ in range(random.choice([1, 10, 70, 140])):
                holder[key] = {random.choice(["items", "not"]): holder[key]}
        case _:
            holder[key] = odd_value(random)
    return top[0]
