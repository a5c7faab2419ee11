"""What a small store cannot teach: which words say little, and which say much the same."""

from __future__ import annotations

from aletheia.words import stems

CHAT, GENERAL, SPECIFIC = 0.15, 0.55, 1.0

# The wording of a request, whatever its subject.
_CHAT = """
able actually add ahead almost already always another anybody anyone anyway around ask available
away awesome back bad basically behave best better big bit bug carry certain change check choose
code codebase come continue cool correct couple currently decide describe detail determine different
easy either enough even ever every everybody everything exactly example exist explain far feel few
figure find fine fix follow get give go goes going gone good great guess happen hard help hmm hope
however idea implement inside instead interesting involve issue keep kind later least leave less
little live locate look lot make many matter maybe mean mention morning never new next nice nobody
nothing often old one otherwise own part people perhaps place possible pretty probably problem
proceed project properly put question quick quite rather reason remember remind repo responsible
right said say see seem seen several show simple since small somebody somehow someone sometimes
somewhere soon sorry sound still stuff suggest summarise summarize suppose take talk think though
thought today together tomorrow try turn two understand unless use usual vs walk way well went
whatever whole without wonder work wrong yeah yesterday
"""
# At home in any program: they narrow a subject, but seldom are one.
_GENERAL = """
absent accept access act affect allow alone answer app appear apply arrive assume attach automatic
avoid base become begin belong break bring bundle call care case catch cause class collect commit
common compare complete consider consist contain control convert count cover create current custom
cut data day deal default define disable disappear drive due early edit effect empty enable end
ensure enter entire error expect expose extra fail fall false feature file fill final finish first
fit force forget format free full function generate grow half handle hide high hit hold huge include
increase info inspect item large last lead learn level line list load logic long lose low main
manage mark method miss mode module move name near none normal note notice number object obtain
occur offer open option order original outside output pass per perform pick plain play point power
prefer prepare present prevent previous print process produce protect prove provide pull raise reach
read ready real receive recent reduce relate rely remain remove require rest result return run
second select send serve set setup share short side similar single sit skip special specific specify
stand start stay step stick stop straight support switch system task team test time tiny top touch
treat trigger true type typical update user value wait week wide wire write year
"""
# One meaning a line.
_SYNONYMS = """
delete remove drop erase clear purge discard
error exception fail crash panic
raise throw
max limit cap ceiling
min least oldest
size big bigger large larger length
store save persist keep
expire ttl lifetime last
timeout deadline
retry attempt
auth login signin
auth authorize permission
config setting option
dir folder
create make generate construct
start launch boot startup
stop shutdown terminate halt quit
enable activate
disable deactivate
ignore skip
validate verify check
invalid malformed bad
miss absent lack
serialize encode marshal dump
deserialize decode unmarshal parse
fetch retrieve download
send emit publish dispatch
hook callback listener
plugin extension addon
route endpoint
sort order rank
priority precedence win override
replace swap substitute
update modify change edit mutate
print show display list
search find lookup query
concurrent parallel thread
lock mutex
slow latency performance speed fast
secret credential
doc documentation
release publish deploy ship
job task worker
duplicate dedupe repeat twice
cleanup teardown dispose close
register mount install
user account
reject refuse deny forbid
allow permit accept
default fallback
require mandatory
safe secure vulnerable dangerous
python py
javascript js
typescript ts
kubernetes k8s
"""

_PREFIXES = ("auto", "multi", "pre", "re", "sub", "un")

_WEIGHTS = dict.fromkeys(stems(_CHAT.split()), CHAT) | dict.fromkeys(
    stems(_GENERAL.split()), GENERAL
)
_MEANINGS = [stems(line.split()) for line in _SYNONYMS.splitlines()]
_WITH_SYNONYMS = frozenset().union(*_MEANINGS)


def weight(term: str) -> float:
    """How much `term` says of a subject, before anything is known of the store."""
    if term.isdigit():
        return GENERAL if len(term) > 2 else CHAT
    return _WEIGHTS.get(term, SPECIFIC)


def synonyms(term: str) -> list[str]:
    if term not in _WITH_SYNONYMS:
        return []
    return [other for meaning in _MEANINGS if term in meaning for other in meaning if other != term]


def derivations(term: str) -> list[str]:
    """The doer for the deed and the reverse, which the stemmer often misses: parse and parser."""
    if len(term) < 3 or not term.isalpha():
        return []
    if len(term) > 5 and term.endswith(("er", "or")):
        root = term[:-2]
        forms = [root, root + "e", root[:-1]] if root[-1] == root[-2] else [root, root + "e"]
    else:
        forms = [term.removesuffix("e") + "er", term + term[-1] + "er", term + "or"]
    forms += [term.removeprefix(it) for it in _PREFIXES if len(term) > len(it) + 3]
    return [stem for stem in stems(forms) if stem != term]
