"""A pinned claim is hidden by each edit that makes it false, and survives each that does not."""

import pytest

from aletheia import Project

# file, source, claim, edits that falsify it, harmless edits; an edit is "old => new"
# fmt: off
VALUES = [
    ("a.py", "def send(blob, timeout=30):\n    sleep(30)\n", "send has a timeout of 30",
     ["=30 => =300", "=30 => =30.5", "=30 => =-30", "=30 => =30 * 2", "=30 => =(30, 60)",
      "timeout=30 => timeout: int, size=30"],
     ["timeout=30 => \n    timeout: dict[str, int] | None = 30,\n    more=1,\n", "p(30) => p(1)"]),
    ("a.py", "def send(mode=None):\n    post(mode=None)\n", "`mode` defaults to None in `send`",
     ["send(mode=None => send(mode=1"], ["post(mode=None) => post()"]),
    ("a.py", "def send():\n    for i in range(5):\n        log(5)\n", "send retries five times",
     ["range(5) => range(3)", "range(5) => range(5, 9)", "range(5) => range(5 + 1)"],
     ["i in => attempt in", "range(5) => range(\n5,\n)", "log(5) => pass"]),
    ("a.py", "def send():\n    pause(5, 3)\n", "send pauses 5 times", ["5, 3 => 3, 5"], ["3 => 4"]),
    ("a.py", "def send():\n    time.sleep(0.5)\n", "send waits 500 ms",
     ["0.5 => 0.55", "0.5 => 10.5"], ["0.5 => .50", "(0.5 => (clock, 0.5"]),
    ("a.py", "MAX_ROWS = 10_000\n", "MAX_ROWS is 10,000",
     ["10_000 => 10_000_000", "10_000 => (10_000) * 2", "10_000 => (\n10_000\n* 2)"],
     ["10_000 => 10000", " = 10_000 => : Final[int] = (\n    10_000\n)"]),
    ("a.py", "def get(key: str | None = None) -> int | None:\n    pass\n", "get may take None",
     ["= None => = 'k'"], ["str | None => Optional[str]"]),
    ("a.py", "MASK = 0xFF\n", "MASK is 255", ["FF => FE"], ["FF => ff"]),
    ("a.py", "def seek(at=-1):\n    return 1\n", "seek defaults at to -1", ["-1 => 1"], []),
    ("a.py", "def join(sep='', end='x'):\n    pass\n", "join defaults `sep` to the empty string",
     ["sep='' => sep=' '"], ["sep='' => sep=\"\""]),
    ("a.py", "def load(encoding='utf-8'):\n    pass\n", "load's encoding is utf-8",
     ["utf-8 => utf-8-sig"], ["'utf-8' => \"utf-8\""]),
    ("a.py", "def load(strict=True, lazy=True):\n    pass\n", "load takes `strict=True`",
     ["strict=True => strict=False"], ["lazy=True => lazy=False", "strict= => strict: bool = "]),
    ("a.py", "def load():\n    raise E('no such file: %s' % x)\n", "load says “no such file”",
     ["no such => missing"], ["%s => %r"]),
    ("a.py", "def issue():\n    return timedelta(minutes=15)\n", "issue gives a 15-minute expiry",
     ["minutes => hours", "15 => 16"], []),
    ("a.py", "def port():\n    return os.getenv('PORT', 8080)\n", "port falls back to 8080",
     ["8080 => 80"], ["'PORT', => \"PORT\",\n"]),
    ("a.py", "TRIES = 5\ndef send():\n    for _ in range(TRIES):\n        log(TRIES)\n",
     "send retries 5 times", ["= 5 => = 3", "range(TRIES) => range(3)"], ["log(TRIES) => pass"]),
    ("a.py", "class Pool:\n    def __init__(self):\n        self.size = 8\n"
     "    def fill(self):\n        grow(self.size)\n", "Pool.fill grows by 8",
     ["= 8 => = 9", "grow(self.size) => grow(1)"], ["size = => size: int ="]),
    ("a.py", "AGAIN = (429, 503)\ndef get():\n    if code in AGAIN:\n        wait()\n",
     "get waits on a 429", ["429, => 408,", "in AGAIN => in OTHER"], ["503 => 502, 503"]),
    ("a.py", "METHODS = ['GET', 'HEAD']\n", 'METHODS is `["GET", "HEAD"]`',
     ["'HEAD' => 'HEAD', 'PUT'"], ["['GET', 'HEAD'] => [\n    \"GET\",\n    \"HEAD\",\n]"]),
    ("a.go", "package a\nfunc IssueToken() {\n\tsign(jwt.SigningMethodHS256, "
     "now.Add(15 * time.Minute))\n}\n", "IssueToken signs with HS256 and a 15 minute expiry",
     ["Minute => Hour", "HS256 => RS256", "15 => 150", "Minute => Minute * 2"],
     ["15 * time => 15*time", "now => clock.Now()"]),
    ("a.go", "package a\nconst ttl = 15 * time.Minute\nfunc IssueToken() { now.Add(ttl) }\n",
     "登录令牌由IssueToken签发，有效期十五分钟", ["Minute => Hour", "Add(ttl) => Add(0)"], []),
    ("a.go", "package a\nfunc (c *Client) Do() {\n\tfor i := 0; i < 3; i++ {\n\t}\n}\n",
     "Client.Do tries 3 times", ["< 3 => <= 3", "< 3 => < 30"],
     ["i := 0; i < 3; i++ => n := 0; n < 3; n++", "(c  => (client "]),
    ("a.go", "package a\nfunc Dial() {\n\t_ = Opts{Timeout: 30 * time.Second, Max: 10 << 20}\n}\n",
     "Dial has a 30s timeout and reads at most 10 MB", ["Second => Minute", "20 => 30"],
     ["Timeout:  => \n\t\tTimeout:    "]),
    ("a.js", "function poll() {\n  setTimeout(tick, 30 * 1000);\n}\n", "poll waits 30 seconds",
     ["1000 => 100", "30 => 60"], ["(tick, 30 * 1000) => (\n() => tick(),\n30 * 1000,\n)"]),
    ("a.ts", "export const fetchAll = (o) => {\n  const wait = o.wait ?? 30_000;\n};\n",
     "fetchAll waits 30 seconds by default", ["30_000 => 3_000"], ["wait = => wait: number ="]),
    ("a.rs", "const IDLE: Duration = Duration::from_secs(90);\n", "IDLE is 90 seconds",
     ["from_secs => from_millis"], []),
    ("A.java", "class A {\n  static final int MAX = 3;\n  void run() {\n"
     "    f.get(5, TimeUnit.SECONDS);\n    if (n > MAX) stop();\n  }\n}\n",
     "A.run waits 5 seconds and stops above 3", ["SECONDS => MINUTES", "= 3 => = 4", "n > => n <"],
     ["stop(); => { stop(); }"]),
    ("a.c", "#define BUF_SIZE 4096\nint fill(void) { return read(fd, b, BUF_SIZE); }\n",
     "fill reads 4 KiB", ["4096 => 512", "4096 => 4096 * 2"], ["4096 => (4096)"]),
    ("a.cpp", "void Db::Open() { options.block_size = 4 * 1024; }\n",
     "Db::Open sets block_size to 4096", ["4 * => 8 *"], ["4 * 1024 => 4*1024"]),
    ("A.cs", "class A { public int Retries { get; set; } = 3; }\n", "A.Retries defaults to 3",
     ["3 => 4"], ["public => internal"]),
    ("a.rb", "def send_all(mode: :strict)\n  5.times { sleep 2 }\nend\n",
     "send_all tries 5 times, sleeps 2 seconds and its mode is strict",
     ["5.times => 15.times", "sleep 2 => sleep 20", ":strict => :strictly"],
     ["sleep 2 => sleep(2)"]),
    ("a.php", "<?php\nfunction fetch($timeout = 30) { return ['verify' => true]; }\n",
     "fetch has a timeout of 30 and sets verify to true", ["30 => 31", "true => false"],
     ["$timeout => int $timeout", "'verify' => \"verify\""]),
    ("a.kt", "fun connect(timeout: Long = 10_000L) {}\n", "connect times out after 10 seconds",
     ["10_000 => 20_000"], ["Long => Number"]),
    ("a.swift", "func load() { request(timeout: 60.0, cache: nil) }\n",
     "load uses a timeout of 60 and a nil cache", ["60.0 => 60.5", "nil => shared"],
     ["60.0 => 60"]),
    ("a.scala", "object A { val timeout = 5.seconds }\n", "A.timeout is 5 seconds",
     ["seconds => minutes"], ["timeout = => timeout: Duration ="]),
    ("a.sh", "TRIES=4\nfetch() {\n  curl --max-time 30 --retry \"$TRIES\" x\n}\n",
     "fetch gives up after 30 seconds and retries 4 times", ["30 => 300", "=4 => =5"],
     ["curl => curl -s"]),
    ("a.lua", "function M.setup()\n  local opts = { width = 0.8 }\nend\n",
     "M.setup sets width to 80%", ["0.8 => 0.85"], ["0.8 => 0.8, height = 1"]),
    ("package.json", '{"engines": {"node": ">=18"}, "x": 18}\n', "engines.node requires 18",
     [">=18 => >=20"], ['": " => ":"']),
    ("ci.yml", "test:\n  timeout-minutes: 10\n  image: python:3.11-slim\n",
     "test.image is on 3.11", ["3.11 => 3.12"], ["python:3.11-slim => 'python:3.11-slim'"]),
    ("d.yml", "web:\n  replicas: 3\n  port: 80\n", "`web` listens on port 80",
     ["port: 80 => port: 8080", "3\n  port: 80 => 80"], ["80 => 80\n  debug: true"]),
    ("a.py", "def get():\n    cache(ttl=3600)\n", "get caches for an hour", ["3600 => 60"], []),
    ("a.toml", "[tool.ruff]\nline-length = 100\n", "line-length is 100", ["100 => 1000"], []),
    ("Makefile", "CC ?= gcc\nJOBS := 4\n", "CC is gcc and JOBS is 4", ["gcc => clang",
     "4 => 8"], []),
]
NAMES = [
    ("a.py", "def close(f):\n    f.flush()\n    log('flush(')\n", "close calls flush",
     ["f.flush() => f.flush", "f.flush() => f.flush_all()", "f.flush() => pass # f.flush()"],
     ["f.flush() => file.flush(\n True)"]),
    ("a.py", "class A:\n    def flush(self):\n        self.raw.flush()\n", "A.flush calls flush",
     ["raw.flush() => raw.close()"], ["self.raw => this.inner"]),
    ("a.py", "def save():\n    json.dumps(x)\n    sync()\n", "save calls `json.dumps` and sync",
     ["json. => yaml.", "sync() => pass"], ["(x) => (y, indent=2)"]),
    ("a.py", "def run_all():\n    tidy()\ndef tidy():\n    pass\n", "tidy is called by run_all",
     ["    tidy() =>     pass"], ["def tidy => def other"]),
    ("a.py", "def parse():\n    try:\n        raise ValueError(x)\n    except ValueError:\n"
     "        pass\n", "parse raises ValueError",
     ["raise ValueError => raise KeyError", "raise ValueError => raise ValueErrors"],
     ["ValueError(x) => errors.ValueError from None"]),
    ("a.py", "class Child(Base):\n    x = Base()\n", "Child extends Base",
     ["(Base): => (Other):", "(Base): => (List[Base]):", "(Base): => (metaclass=Base):"],
     ["(Base): => (\n    Mixin,\n    base.Base[T],\n):"]),
    ("a.py", "class Child(Base):\n    x = Base()\nclass Base:\n    pass\n",
     "Base is the base class of Child", ["(Base): => :"], ["x = Base() => x = 1"]),
    ("a.py", "def send():\n    post()\n", "send calls post instead of put, and never calls patch",
     ["post => put"], ["post() => post(1)"]),
    ("a.py", "def send():\n    post()\n", "send调用post，不调用put", ["post => put"], []),
    ("a.go",
     "package a\nfunc Find() error {\n\tif e == ErrGone {\n\t\treturn nil, ErrGone\n\t}\n}\n",
     "Find fails with ErrGone", ["nil, ErrGone => nil, e"], ["nil, => 0, nil,"]),
    ("a.go", "package a\ntype Pool struct {\n\tsync.Mutex\n\tn int\n}\n", "Pool embeds sync.Mutex",
     ["sync.Mutex => mu sync.Mutex"], ["n int => n, m int"]),
    ("a.go", "package a\ntype Request struct{ *http.Request }\n", "Request embeds http.Request",
     ["*http => inner *http"], ["{ *http.Request } => {\n\t*http.Request\n\tid int\n}"]),
    ("a.ts",
     "class Api extends Base<T> implements A, B {\n  m() { throw new HttpError(Base); }\n}\n",
     "Api extends Base, implements B and throws HttpError",
     ["Base<T> => Other<Base>", "A, B => A", "throw new => return new"], ["A, B => B, A"]),
    ("a.rs", "fn open() -> R {\n    info!(\"x\");\n    Err(Error::Locked)\n}\n",
     "open calls info! and fails with Error::Locked", ["Locked => Busy", "info! => warn!"], []),
    ("a.kt", "class Repo(val db: Db) : Store(), Closeable {}\n", "Repo implements Closeable",
     [", Closeable => "], ["Store(), Closeable => Closeable"]),
    ("a.rb", "class Job < Base\n  def run\n    raise Failed unless valid?\n  end\nend\n",
     "Job#run calls `valid?` and raises Failed", ["valid? => valid", "raise Failed => Failed"], []),
    ("a.cpp", "class File : public Stream {};\n", "File derives from Stream", ["Stream => Io"], []),
]
# fmt: on


@pytest.mark.parametrize(
    ("path", "source", "claim", "falsifying", "harmless"),
    [pytest.param(*case, id=case[2]) for case in VALUES + NAMES],
)
def test_pins_tell_a_falsifying_edit_from_a_harmless_one(
    tmp_path, path, source, claim, falsifying, harmless
):
    project = Project.init(tmp_path)
    (tmp_path / path).write_bytes(source.encode())
    saved = project.remember(claim, pin=True)
    memory = saved.verdict.memory
    assert not [note for note in saved.notes if "could not" in note or "WARNING" in note]
    assert project.reseal(memory.id, pin=True).verdict.memory.anchors == memory.anchors

    for edit in falsifying + harmless:
        old, _, new = edit.partition(" => ")
        assert old in source
        (tmp_path / path).write_bytes(source.replace(old, new, 1).encode())
        assert project.get(memory.id).stale == (edit in falsifying), (edit, memory.anchors)
