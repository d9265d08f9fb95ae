"""Spoiling a sound file a little, by its bytes or by its structure. The same generator gives the same damage."""

import copy
import io
import re
import zipfile

NUMBERS = [0, 1, -1, 2, 3, 0.5, 20, 999, 4096, 10_000, 10**6, 2**31, 2**53, 10**30, 1e-320, 1e-9, 1e154, 1e308, -1e308]
WORDS = ["", " ", "bias", "猫", "\0", "\ud800", "{", "{0}", "$", "a" * 300, "polar", "polynomial", "hog", "iris", "xor"]
ODDITIES = [None, True, False, [], {}, [[]], [None], [[0, 0]], {"": 0}, float("nan"), float("inf"), 10**400]
SNIPPETS = [
    *(b"\0", b"\xff\xff\xff\xff", b"\0\0\0\0", b"\x7f\xff\xff\xff", b"\xef\xbb\xbf", b"\xc3", b"\r", b"\n", b"\n\n"),
    *(b'"', b",", b";", b"\t", b" ", b"#", b"-", b"[", b"{", b"\\", b"1e999", b"1e308", b"nan", b"inf", b"1,234"),
    *(b"9" * 30, b"total", b"label", b"test", "²٣".encode()),
]


def spoilt_bytes(content, random):
    content = bytearray(content)
    for _ in range(random.choice([1, 1, 2, 4])):
        # Headers are at the start, and a zip's directory is at the end.
        reach = random.choice([len(content), min(len(content), 140)])
        at = random.randint(0, reach) if random.random() < 0.8 else len(content) - random.randint(0, reach)
        end, snippet = at + random.choice([1, 2, 8, 64]), random.choice(SNIPPETS)
        match random.randrange(8):
            case 0 | 1:
                content[at : at + 1] = random.randbytes(1)
            case 2:
                content[at : at + len(snippet)] = snippet
            case 3:
                content[at:at] = snippet * random.choice([1, 1, 3, 5000])
            case 4:
                del content[at : random.choice([end, end, None])]
            case 5:
                content[at:at] = content[at:end] * random.choice([1, 100])
            case _:
                if digits := list(re.finditer(rb"\d+", bytes(content[:5000]))):
                    content[slice(*random.choice(digits).span())] = str(random.choice(NUMBERS)).encode()
    return bytes(content)


def spoilt_zip(content, random):
    """Spoil one file inside an archive, and pack it soundly so that the damage gets past the checksum."""
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed, "w") as new:
        victim = random.choice(old.namelist())
        for name in old.namelist():
            new.writestr(name, spoilt_bytes(old.read(name), random) if name == victim else old.read(name))
    return packed.getvalue()


def entries(value):
    """Yield every (container, key) in a JSON document."""
    keys = list(value) if isinstance(value, dict) else range(min(len(value), 4)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from entries(value[key])


def spoilt_document(document, spares, random):
    """Change a few entries. `spares` are keys with sound values from other files, which get past the first checks."""
    document = copy.deepcopy(document)
    for _ in range(random.choice([1, 1, 2, 3])):
        holder, key = random.choice(list(entries(document)))
        old = holder[key]
        match random.randrange(8):
            case 0:
                del holder[key]
            case 1:
                holder[key] = copy.deepcopy(random.choice(ODDITIES + WORDS + NUMBERS))
            case 2 if isinstance(old, list):
                holder[key] = copy.deepcopy(old[:1] if random.random() < 0.5 else old[:9] * random.choice([2, 300]))
            case 3 | 4 if isinstance(holder, dict):
                name, value = random.choice(spares)
                holder[name] = copy.deepcopy(value)
            case _ if type(old) in (int, float):
                holder[key] = random.choice(NUMBERS)
            case _:
                holder[key] = copy.deepcopy(random.choice([value for name, value in spares if name == key] or WORDS))
    return document
