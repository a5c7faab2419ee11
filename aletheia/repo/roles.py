"""What part a file plays in a repository: a test, an example, generated, or somebody else's."""

import re

_NEVER_OWN = """
node_modules bower_components jspm_packages vendored _vendor site-packages venv __pycache__ carthage
_build generated __generated__ htmlcov
"""
_SELDOM_OWN = "vendor third_party third-party thirdparty 3rdparty dist"
NEVER_OWN_FOLDERS = frozenset(_NEVER_OWN.split())
VENDORED_NAMES = NEVER_OWN_FOLDERS.union(_SELDOM_OWN.split())
# Further down, these are ordinary names of packages.
_VENDORED_AT_TOP = (
    r"(?:build|out|_site|(?:ios/)?pods|coverage/lcov-report)(?:/|$)|(?:deps|extern|external|obj)/"
    r"|target/(?:debug|release|classes|generated|scala|site|doc)"
)
_GENERATED_NAME = (
    r"[._-](?:min\.(?:[cm]?js|css)$|pb2?(?:_grpc)?\.|generated\.|gen\.go$)"
    r"|\.(?:bundle\.js|chunk\.js|g\.cs|g\.dart|freezed\.dart|designer\.cs|gen\.ts)$"
    r"|[.-]lock\.(?:json|ya?ml|hcl|toml)$|\.lock$"
)
_EXAMPLE_FOLDER_NAMES = """
example examples sample samples demo demos doc docs documentation website benchmark benchmarks bench
benches playground sandbox
"""
_EXAMPLE_FOLDERS = frozenset(_EXAMPLE_FOLDER_NAMES.split())
_MEDIA_NAME = (
    r"(?i)\.(?:a?png|jpe?g|gif|webp|avif|bmp|ico|icns|tiff?|tga|exr|psd|pdf|mp[34]|m4a|wav|ogg|flac"
    r"|mov|webm|avi|mkv|[ot]tf|woff2?|eot|zip|t?gz|xz|bz2|zst|7z|jar|whl|fbx|glb|blend|uasset"
    r"|bin|so|dll|dylib|exe|wasm|onnx|pth?|safetensors|h5|np[yz]|pkl|parquet)$"
)
_TEST_FOLDER = (
    r"(?i:(?:^|[/._-])(?:(?:unit)?tests?|specs?|testdata|testsuite|e2e|fixtures|mocks|fakes)_*/)"
    r"|[a-z]Tests?/"
)
_TEST_NAME = (
    r"^(?:tests?[_.-]|conftest\.|mock_)|[._-](?:(?:unit)?tests?|spec|test-d|cy|mock)\."
    r"|.(?:Tests?|Spec)\."
)
_BACKUP = (
    r"(?i)(?:^|/)[._]?(?:old|bak|backups?|attic|trash)/"
    r"|(?:[._ -](?:old|bak|backup|orig)| copy(?: \d+)?| \(\d+\))[./]"
)
_GENERATED_NOTICE = (
    rb"(?m)^[ \t]*(?://|/?\*|#|--|;|%|<!--|\"\"\"|''')(?:.{0,120}?"
    rb"(?:@generated\b|<auto-?generated|generated\b.{0,120}\bdo not (?:edit|modify)"
    rb"|\bdo not (?:edit|modify)\b.{0,120}generated\b"
    rb"|\bthis (?:file|code) (?:is|was|has been) (?:auto-?|automatically |machine.)?generated\b)"
    rb"|\W{0,9}(?:auto-?|automatically |code )?generated (?:automatically )?(?:by|from|file)\b)"
)
_BLOCK_COMMENT = rb"(?s)/\*.*?(?:\*/|$)|<!--.*?(?:-->|$)"
_PREAMBLE = (b"/", b"#", b"--", b";", b"%", b"<?", b"package ", b'"use ', b"'use ", b'"""')
_LONGEST_HEADER = 2_000
_LONGEST_AVERAGE_LINE = 300


def is_test(path: str) -> bool:
    """Return whether the path is that of a test, a test's data or a test double."""
    folder, _, name = path.rpartition("/")
    return bool(re.search(_TEST_FOLDER, folder + "/") or re.search(_TEST_NAME, name))


def is_media(path: str) -> bool:
    """Return whether the path is that of a picture, an archive or the like, which has no text."""
    return re.search(_MEDIA_NAME, path) is not None


def is_backup(path: str) -> bool:
    """Return whether the path is that of a copy which somebody has set aside."""
    return re.search(_BACKUP, path) is not None


def is_example(path: str) -> bool:
    """Return whether the path is in a folder of examples, benchmarks or documentation."""
    # Deeper down, such a name is more often part of a package's: src/main/java/com/example.
    folders = path.lower().split("/")[:-1]
    return not _EXAMPLE_FOLDERS.isdisjoint(folders[:2])


def has_vendored_name(folder: str) -> bool:
    """Return whether the folder, or one above it, is named as a dependency's or a build's is.

    `Tree.is_vendored` tells whether it is one.
    """
    return is_output_at_top(folder) or not VENDORED_NAMES.isdisjoint(folder.lower().split("/"))


def is_output_at_top(folder: str) -> bool:
    """Return whether the folder is where a build puts its output or downloads, by custom."""
    return re.match(_VENDORED_AT_TOP, folder.lower()) is not None


def is_generated(path: str) -> bool:
    """Return whether a program wrote the file, judging by its name."""
    return re.search(_GENERATED_NAME, path.rpartition("/")[2].lower()) is not None


def has_generated_notice(content: bytes) -> bool:
    """Return whether the comments that open a file say that it is generated.

    A notice further down does not count, because a generator quotes the one that it writes.
    """
    header = content[:_LONGEST_HEADER].lower()
    notice = re.search(_GENERATED_NOTICE, header) if b"generated" in header else None
    if notice is None:
        return False
    before_notice = re.sub(_BLOCK_COMMENT, b"", header[: notice.start()])
    lines = map(bytes.strip, before_notice.split(b"\n"))
    return all(line.startswith(_PREAMBLE) for line in lines if line)


def is_minified(content: bytes) -> bool:
    """Return whether the lines are, on average, longer than anybody writes them."""
    visible_bytes = len(content) - content.count(b" ") - content.count(b"\t")
    return visible_bytes > 1_000 + _LONGEST_AVERAGE_LINE * content.count(b"\n")
